import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { classes } from "@/lib/classes";
import { IconButton } from "./Button";
import styles from "./Menu.module.css";

interface MenuProps {
  /** A button, or the label of a "…" button. */
  trigger: ReactElement | string;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, align = "end", children }: MenuProps) {
  return (
    // A modal menu adds a style element that the content security policy forbids.
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>
        {typeof trigger === "string" ? <IconButton small icon={Ellipsis} label={trigger} /> : trigger}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content className={styles.menu} align={align} sideOffset={6} collisionPadding={8}>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  danger?: boolean;
  disabled?: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, danger, children, ...rest }: MenuItemProps) {
  return (
    <Radix.Item className={classes(styles.item, danger && styles.danger)} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </Radix.Item>
  );
}

export interface Choice<T extends string = string> {
  value: T;
  label: string;
  hint?: string;
}

interface MenuChoicesProps<T extends string> {
  label: string;
  value: T;
  choices: Choice<T>[];
  onChange: (value: T) => void;
}

/** One of several. */
export function MenuChoices<T extends string>({ label, value, choices, onChange }: MenuChoicesProps<T>) {
  return (
    <Radix.RadioGroup aria-label={label} value={value} onValueChange={(chosen) => onChange(chosen as T)}>
      <Radix.Label className={styles.label}>{label}</Radix.Label>
      {choices.map((choice) => (
        <Radix.RadioItem key={choice.value} value={choice.value} className={styles.item}>
          <span className={styles.choice}>
            {choice.label}
            {choice.hint && <small>{choice.hint}</small>}
          </span>
          <Check aria-hidden className={styles.check} />
        </Radix.RadioItem>
      ))}
    </Radix.RadioGroup>
  );
}

export function MenuSeparator() {
  return <Radix.Separator className={styles.separator} />;
}

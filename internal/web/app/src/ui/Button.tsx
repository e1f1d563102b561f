import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link } from "wouter";
import { classes } from "@/lib/classes";
import styles from "./Button.module.css";
import { Spinner } from "./Spinner";

interface Look {
  variant?: "primary" | "secondary" | "ghost" | "danger";
  small?: boolean;
  icon?: LucideIcon;
}

const look = ({ variant = "secondary", small }: Look, extra?: string) =>
  classes(styles.button, styles[variant], small && styles.small, extra);

type ButtonProps = ComponentProps<"button"> & Look & { busy?: boolean };

/** While busy it takes no click, but keeps the focus. */
export function Button({ variant, small, icon: Icon, busy, className, children, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={look({ variant, small }, className)}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, className, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return (
    <Button variant="ghost" aria-label={label} title={label} className={classes(styles.square, className)} {...rest} />
  );
}

type LinkButtonProps = Omit<ComponentProps<"a">, "ref"> & Look & { href: string };

/** A link that looks like a button. An address under /api leaves the app. */
export function LinkButton({ variant, small, icon: Icon, className, children, ...rest }: LinkButtonProps) {
  const Anchor = rest.href.startsWith("/api/") ? "a" : Link;
  return (
    <Anchor className={look({ variant, small }, className)} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </Anchor>
  );
}

import type { ReactNode } from "react";
import { Checkbox, type Choice } from "@/ui";
import styles from "./Settings.module.css";

interface Props {
  label: string;
  hint?: string;
  choices: Choice[];
  /** In the order in which they were chosen. */
  value: string[];
  onChange: (value: string[]) => void;
  /** Whether a choice follows from another, and so cannot be taken back alone. */
  implied?: (value: string) => boolean;
  children?: ReactNode;
}

/** Any of several. A value that is not among the choices is shown too, so that none is dropped unseen. */
export function Choices({ label, hint, choices, value, onChange, implied, children }: Props) {
  const others = value.filter((chosen) => !choices.some((choice) => choice.value === chosen));
  const all = [...choices, ...others.map((other): Choice => ({ value: other, label: other }))];
  return (
    <fieldset className={styles.group}>
      <legend>{label}</legend>
      <div className={styles.choices}>
        {all.map((choice) => (
          <Checkbox
            key={choice.value}
            label={choice.label}
            hint={choice.hint}
            disabled={implied?.(choice.value)}
            checked={value.includes(choice.value) || !!implied?.(choice.value)}
            onChange={({ target }) =>
              onChange(target.checked ? [...value, choice.value] : value.filter((kept) => kept !== choice.value))
            }
          />
        ))}
        {all.length === 0 && <span className="muted">There are none yet.</span>}
      </div>
      {hint && <p>{hint}</p>}
      {children}
    </fieldset>
  );
}

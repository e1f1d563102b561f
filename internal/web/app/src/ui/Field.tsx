import { ChevronDown } from "lucide-react";
import { createContext, use, useId, type ComponentProps, type ReactNode } from "react";
import { classes } from "@/lib/classes";
import styles from "./Field.module.css";

const Labelled = createContext<{ id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean }>({});

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  children: ReactNode;
}

/** Labels the one Input, Textarea or Select inside it. */
export function Field({ label, hint, error, children }: FieldProps) {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className={styles.field}>
      <label htmlFor={id}>{label}</label>
      <Labelled value={{ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": !!error }}>
        {children}
      </Labelled>
      {note && (
        <p id={`${id}-note`} className={error ? styles.error : styles.hint}>
          {note}
        </p>
      )}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return <input className={classes(styles.control, className)} {...use(Labelled)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">) {
  return <textarea rows={4} className={classes(styles.control, className)} {...use(Labelled)} {...rest} />;
}

/** The browser's own list, which is the best one on a phone. Its children are options. */
export function Select({ className, ...rest }: ComponentProps<"select">) {
  return (
    <span className={classes(styles.select, className)}>
      <select className={styles.control} {...use(Labelled)} {...rest} />
      <ChevronDown aria-hidden />
    </span>
  );
}

/** A checkbox or, with type="radio", one of several. */
export function Checkbox({ label, hint, ...rest }: ComponentProps<"input"> & { label: ReactNode; hint?: ReactNode }) {
  return (
    <label className={styles.checkbox}>
      <input type="checkbox" {...rest} />
      <span>
        {label}
        {hint && <span className={styles.hint}>{hint}</span>}
      </span>
    </label>
  );
}

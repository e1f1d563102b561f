import type { ReactNode } from "react";
import { Button } from "./Button";
import styles from "./Form.module.css";
import { ErrorNotice } from "./Notice";

export interface FormProps {
  /** What `useAction` returned, with `inline`. */
  action: { isPending: boolean; error: unknown };
  onSubmit: () => void;
  /** The button's label. */
  submit: string;
  danger?: boolean;
  disabled?: boolean;
  /** Makes the button as wide as the form. */
  wide?: boolean;
  /** Further buttons, before that one. */
  buttons?: ReactNode;
  children?: ReactNode;
}

/** Fields, the action's error and a button. */
export function Form({ action, onSubmit, submit, danger, disabled, wide, buttons, children }: FormProps) {
  return (
    <form
      className={styles.form}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation(); // React bubbles out of a dialog into a form around it
        if (!action.isPending) onSubmit();
      }}
    >
      {children}
      <ErrorNotice reveal error={action.error} />
      <div className={wide ? styles.wide : styles.buttons}>
        {buttons}
        <Button type="submit" variant={danger ? "danger" : "primary"} busy={action.isPending} disabled={disabled}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

import type { ReactNode } from "react";
import { hasCode } from "@/api";
import { Button, Form, Notice, type FormProps } from "@/ui";
import styles from "./Settings.module.css";

interface Props {
  /** What `useDraft` returned. */
  draft: { dirty: boolean; action: FormProps["action"]; save: () => void; discard: () => void };
  submit?: string;
  children: ReactNode;
}

/** A form over saved values. While there is something to save, its buttons stay in view. */
export function DraftForm({ draft: { dirty, action, save, discard }, submit = "Save", children }: Props) {
  const stale = hasCode(action.error, "stale_revision");
  return (
    <div className={dirty ? styles.dirty : undefined}>
      <Form
        action={{ isPending: action.isPending, error: stale ? null : action.error }}
        submit={submit}
        disabled={!dirty}
        onSubmit={save}
        buttons={dirty && <Button onClick={discard}>Discard</Button>}
      >
        {children}
        {stale && (
          <Notice tone="warning">
            This was changed elsewhere while you were editing, so nothing was saved. The form now shows those changes
            together with yours: check it, and save again.
          </Notice>
        )}
      </Form>
    </div>
  );
}

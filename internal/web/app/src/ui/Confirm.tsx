import { useState, type ComponentProps, type ReactNode } from "react";
import { Button } from "./Button";
import { FormDialog } from "./Dialog";
import type { FormProps } from "./Form";

type Look = Pick<ComponentProps<typeof Button>, "variant" | "small" | "icon" | "disabled" | "aria-label">;

/** A button, and the dialog that it opens. */
export function Opener({
  label,
  children,
  ...look
}: Look & { label: string; children: (close: () => void) => ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...look} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && children(() => setOpen(false))}
    </>
  );
}

interface ConfirmProps extends Look {
  /** The button's, and that of the one that confirms. */
  label: string;
  title: string;
  /** What `useAction` returned, with `inline`. */
  action: FormProps["action"] & {
    mutate: (value: undefined, then: { onSuccess: () => void }) => void;
    reset: () => void;
  };
  /** For an action that destroys nothing. */
  harmless?: boolean;
  /** What will happen. */
  children: ReactNode;
}

/** A button that asks before it acts. */
export function Confirm({ title, action, harmless, children, ...button }: ConfirmProps) {
  return (
    <Opener small {...button}>
      {(close) => (
        <FormDialog
          danger={!harmless}
          title={title}
          description={children}
          action={action}
          submit={button.label}
          onSubmit={() => action.mutate(undefined, { onSuccess: close })}
          onClose={() => {
            action.reset();
            close();
          }}
        />
      )}
    </Opener>
  );
}

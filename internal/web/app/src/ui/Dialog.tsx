import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { useState, type ReactNode } from "react";
import { classes } from "@/lib/classes";
import { Button, IconButton } from "./Button";
import styles from "./Dialog.module.css";
import { Form, type FormProps } from "./Form";

interface ModalProps {
  title: string;
  onClose: () => void;
  className?: string;
  children: ReactNode;
}

/** The bare layer under dialogs and drawers. It is open while it is rendered. */
export function Modal({ title, onClose, className, children }: ModalProps) {
  const [opener] = useState(() => document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        {/* Not Radix.Overlay, which adds a style element that the content security policy forbids. */}
        <div className={styles.backdrop} />
        <Radix.Content
          className={classes(styles.modal, className)}
          aria-describedby={undefined}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
          }}
        >
          <Radix.Title className="visually-hidden">{title}</Radix.Title>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface DialogProps {
  title: string;
  description?: ReactNode;
  large?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, description, large, onClose, children }: DialogProps) {
  return (
    <Modal title={title} onClose={onClose} className={classes(styles.dialog, large && styles.large)}>
      <div className={styles.heading}>
        <p aria-hidden className={styles.title}>
          {title}
        </p>
        {description && <p className="muted">{description}</p>}
      </div>
      {children}
      <IconButton small icon={X} label="Close" className={styles.close} onClick={onClose} />
    </Modal>
  );
}

/** A form in a dialog. With `danger` and no fields, it is the way to ask for a confirmation. */
export function FormDialog({ title, description, large, onClose, ...form }: Omit<DialogProps, "children"> & FormProps) {
  return (
    <Dialog title={title} description={description} large={large} onClose={onClose}>
      <Form buttons={<Button onClick={onClose}>Cancel</Button>} {...form} />
    </Dialog>
  );
}

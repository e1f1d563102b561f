import type { ReactNode } from "react";
import { Button, Dialog, Notice, Snippet } from "@/ui";

interface Props {
  title: string;
  label: string;
  text: string;
  onClose: () => void;
  children: ReactNode;
}

/** A secret that the daemon keeps only a hash of. */
export function ShownOnce({ title, label, text, onClose, children }: Props) {
  return (
    <Dialog title={title} description={children} onClose={onClose}>
      <Snippet label={label} text={text} />
      <Notice tone="warning">This is shown only once. Keep it somewhere safe.</Notice>
      <Button variant="primary" onClick={onClose}>
        I have saved it
      </Button>
    </Dialog>
  );
}

import { X } from "lucide-react";
import { useStore } from "@/lib/store";
import { IconButton } from "./Button";
import { Notice, Words } from "./Notice";
import styles from "./Toaster.module.css";
import { dismiss, toasts } from "./toasts";

export function Toaster() {
  return (
    <div aria-live="polite" className={styles.toaster}>
      {useStore(toasts).map((toast) => (
        <Notice
          key={toast.text}
          tone={toast.tone}
          action={<IconButton small icon={X} label="Dismiss" onClick={() => dismiss(toast)} />}
        >
          <Words text={toast.text} />
        </Notice>
      ))}
    </div>
  );
}

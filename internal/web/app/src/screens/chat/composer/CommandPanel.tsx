import { X } from "lucide-react";
import { ErrorNotice, IconButton, Listbox } from "@/ui";
import styles from "./Composer.module.css";
import type { useCommands } from "./useCommands";

export function CommandPanel({ commands }: { commands: ReturnType<typeof useCommands> }) {
  if (!commands.showing) return null;
  return (
    <div className={styles.panel}>
      <ErrorNotice error={commands.error} />
      {commands.answer && (
        <div className={styles.answer}>
          <div role="group" aria-label="The command's answer" tabIndex={0}>
            <p role="status">{commands.answer}</p>
          </div>
          <IconButton small icon={X} label="Dismiss" onClick={commands.dismiss} />
        </div>
      )}
      <Listbox label="Commands" state={commands.list} />
    </div>
  );
}

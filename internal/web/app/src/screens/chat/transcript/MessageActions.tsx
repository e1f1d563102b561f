import { GitFork, Pencil, RotateCw, Undo2 } from "lucide-react";
import { api, useAction } from "@/api";
import { Button, CopyButton, IconButton } from "@/ui";
import { useFork } from "../useFork";
import styles from "./MessageRows.module.css";

export type Going = "edit" | "rewind";

/** What can be done with a person's message. Without onGoBack the conversation is at work. */
export function SaidActions({ text, onGoBack }: { text: string; onGoBack?: (how: Going) => void }) {
  return (
    <div className={styles.saidActions}>
      <CopyButton text={text} label="Copy what you wrote" />
      {onGoBack && !text.startsWith("!") && (
        <IconButton small icon={Pencil} label="Edit and resend" onClick={() => onGoBack("edit")} />
      )}
      {onGoBack && <IconButton small icon={Undo2} label="Rewind to here" onClick={() => onGoBack("rewind")} />}
    </div>
  );
}

export function ForkButton({ conversationId, messageId }: { conversationId: string; messageId: string }) {
  const fork = useFork(conversationId, messageId);
  return <IconButton small icon={GitFork} label="Fork from here" busy={fork.isPending} onClick={() => fork.mutate()} />;
}

export function Retry({ id }: { id: string }) {
  const retry = useAction(() => api.post("/conversations/{id}/retry", { path: { id } }));
  return (
    <div>
      <Button small icon={RotateCw} busy={retry.isPending} onClick={() => retry.mutate()}>
        Retry
      </Button>
    </div>
  );
}

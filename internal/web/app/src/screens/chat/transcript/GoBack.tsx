import { useState } from "react";
import { api, useAction, useGet, type Conversation, type Message } from "@/api";
import { plural } from "@/lib/format";
import { newId } from "@/lib/id";
import { Field, FormDialog, Switch, Textarea, toast } from "@/ui";
import { useDraft } from "../composer/draft";
import type { Going } from "./MessageActions";
import { relativeTo } from "./tools";

interface Props {
  conversation: Conversation;
  message: Message;
  how: Going;
  onDone: () => void;
  onClose: () => void;
}

const namedFiles = 8;

/** Asks before a message and all that follows it leave the conversation. */
export function GoBack({ conversation: { id, workDir }, message, how, onDone, onClose }: Props) {
  const path = { id, message: Number(message.id) };
  const changed = useGet("/conversations/{id}/messages/{message}/changes", { path }).data?.items ?? [];
  const [text, setText] = useState(message.text);
  const [restoreFiles, setRestoreFiles] = useState(false);
  const [clientId] = useState(newId);
  const [draft, setDraft] = useDraft(id);
  const editing = how === "edit";
  const action = useAction(
    () =>
      editing
        ? api.post("/conversations/{id}/messages/{message}/resend", { path, body: { text, clientId, restoreFiles } })
        : api.post("/conversations/{id}/messages/{message}/rewind", { path, body: { restoreFiles } }),
    {
      inline: true,
      onSuccess: ({ restored }) => {
        if (!editing) setDraft([message.text, draft].filter(Boolean).join("\n\n"));
        if (restored.length > 0) toast.success(`Restored ${plural(restored.length, "file")}`);
        onDone();
        onClose();
      },
    },
  );
  const names = changed.slice(0, namedFiles).map((file) => relativeTo(workDir, file.path));
  return (
    <FormDialog
      large={editing}
      title={editing ? "Edit and resend" : "Rewind to this message?"}
      description={
        editing
          ? "This replaces the message, and all that follows it leaves the conversation."
          : "It and all that follows it leave the conversation. Its text goes back into the message box."
      }
      action={action}
      submit={editing ? "Resend" : "Rewind"}
      onSubmit={action.mutate}
      onClose={onClose}
    >
      {editing && (
        <Field label="New text">
          <Textarea rows={6} value={text} onChange={(event) => setText(event.target.value)} />
        </Field>
      )}
      {changed.length > 0 && (
        <Switch
          label={`Also restore ${plural(changed.length, "file")}`}
          hint={`${names.join(", ")}${changed.length > namedFiles ? " and more" : ""}. What commands did is not undone.`}
          checked={restoreFiles}
          onChange={setRestoreFiles}
        />
      )}
    </FormDialog>
  );
}

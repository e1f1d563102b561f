import { useEffect } from "react";
import type { State } from "@/api";
import { plural, sentence } from "@/lib/format";
import { useStore } from "@/lib/store";
import type { Outgoing } from "@/live/outbox";
import type { Live } from "@/live/reducer";
import { waitStatus } from "@/live/status";
import { useOutbox } from "@/live/useOutbox";
import { Button, Notice, Spinner, Words } from "@/ui";
import { useDraft } from "../composer/draft";
import { WaitCard } from "../waits/WaitCard";
import { Retry } from "./MessageActions";
import { Reply, Said } from "./MessageRows";
import styles from "./Tail.module.css";

function activityOf({ draft, retry, messages }: Live, { conversation, waits }: State): string | undefined {
  if (waits.length > 0 && conversation.status !== "working") return undefined;
  if (retry) return `${sentence(retry.reason)} Trying ${retry.model} again`;
  if (conversation.status === "working") {
    if (draft?.text) return "Writing";
    return !draft && messages.at(-1)?.toolCalls?.length ? "Running tools" : "Thinking";
  }
  if (conversation.pendingResults > 0) return `Waiting for ${plural(conversation.pendingResults, "result")}`;
  return conversation.status === "waiting" ? "Waiting" : undefined;
}

/** All that follows the journal: the reply so far, open waits, and messages on their way. */
export function Tail({ live, state }: { live: Live; state: State }) {
  const { conversation, waits, queued } = state;
  const outbox = useOutbox();
  const accepted = useStore(outbox.accepted);
  useEffect(() => {
    outbox.settle((clientId) => live.messages.some((message) => message.clientId === clientId));
  }, [outbox, accepted, live.messages]);
  const outgoing = [...accepted, ...useStore(outbox.unsent)].filter(
    ({ conversationId, clientId }) =>
      conversationId === conversation.id &&
      !queued.some((input) => input.clientId === clientId) &&
      !live.messages.some((message) => message.clientId === clientId),
  );
  const activity = activityOf(live, state);
  const waiting = waitStatus(waits);
  const own = waitStatus(waits.filter((wait) => wait.conversationId === conversation.id && !wait.workflowId));
  const when = !own
    ? "for the next step"
    : own === "offline"
      ? "until the computer is back"
      : "until you have answered";
  const rest = !waiting ? "Ready" : waiting === "offline" ? "Waiting for a computer" : "Waiting for you";
  return (
    <>
      {(live.draft?.text || live.draft?.reasoning) && <Reply id={live.draft.attempt} reply={live.draft} />}
      {live.notice && <Notice tone="warning">{sentence(live.notice.message)}</Notice>}
      {conversation.status === "failed" && !conversation.parentId && <Retry id={conversation.id} />}
      {waits.map((wait) => (
        <WaitCard key={wait.id} wait={wait} conversation={conversation} />
      ))}
      <p role="status" className={activity ? styles.activity : "visually-hidden"}>
        {activity && <Spinner />}
        {activity ? `${activity}…` : rest}
      </p>
      {queued.map(({ inputId, text }) => (
        <Said key={inputId} conversationId={conversation.id} text={text} note={`Queued ${when}`} />
      ))}
      {outgoing.map((message) => (
        <Said key={message.clientId} {...message} note={noteOn(message)} />
      ))}
    </>
  );
}

function noteOn(message: Outgoing) {
  if (message.refusal) return <Refused message={message} />;
  return message.delayed ? "Not sent yet. It goes as soon as Elowen can be reached." : undefined;
}

function Refused({ message }: { message: Outgoing }) {
  const outbox = useOutbox();
  const [draft, setDraft] = useDraft(message.conversationId);
  function edit() {
    setDraft([message.text, draft].filter(Boolean).join("\n\n"));
    outbox.remove(message.clientId);
  }
  return (
    <>
      <Notice tone="danger">
        Not sent. <Words text={message.refusal ?? ""} />
      </Notice>
      <Button small onClick={edit}>
        Edit
      </Button>
      <Button small onClick={() => outbox.retry(message.clientId)}>
        Try again
      </Button>
    </>
  );
}

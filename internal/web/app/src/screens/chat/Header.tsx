import { PanelRight } from "lucide-react";
import { useGet, type Conversation, type State } from "@/api";
import { count, money } from "@/lib/format";
import { useTitle } from "@/lib/title";
import { titleOf } from "@/live/status";
import type { Work } from "@/screens/work/useWork";
import { Badge, Button, Meter } from "@/ui";
import { ConversationMenu } from "./ConversationMenu";
import styles from "./Header.module.css";

export function Header({ state: { conversation, waits }, work }: { state: State; work: Work }) {
  useTitle((waits.length > 0 ? "● " : "") + titleOf(conversation));
  return (
    <header className={styles.header}>
      <h1 className="truncate">{titleOf(conversation)}</h1>
      {conversation.parentId ? (
        <Badge>Sub-agent</Badge>
      ) : (
        <ConversationMenu conversation={conversation} label="Conversation options" />
      )}
      <Meters conversation={conversation} />
      <Button
        small
        variant="ghost"
        icon={PanelRight}
        aria-label="Work"
        aria-expanded={work.open}
        onClick={() => work.setOpen(!work.open)}
      >
        <span className={styles.wordy}>Work</span>
        {work.running > 0 && <Badge tone="info">{work.running}</Badge>}
      </Button>
    </header>
  );
}

function Meters({ conversation }: { conversation: Conversation }) {
  // The stream has a state when the status changes, but money is spent in between.
  const fetched = useGet("/conversations/{id}", { path: { id: conversation.id } }).data;
  const { usage, context } = fetched && fetched.usage.requests > conversation.usage.requests ? fetched : conversation;
  const filled =
    context.window > 0 ? `${count(context.tokens)} of ${count(context.window)}` : `${count(context.tokens)} tokens`;
  const spent = `${count(usage.input + usage.cacheRead + usage.cacheWrite)} tokens in (${count(usage.cacheRead)} cached), ${count(usage.output)} out`;
  return (
    <div className={styles.meters}>
      {usage.requests > 0 && (
        <>
          <span title={`Context: ${filled}`} className={styles.context}>
            {context.window > 0 && <Meter label="Context used" value={context.tokens} max={context.window} />}
            <span className={styles.wordy}>{filled}</span>
          </span>
          <span title={`With its sub-agents: ${spent}`}>
            <span className="visually-hidden">Cost: </span>
            {usage.cost === null ? "No price" : money(usage.cost)}
          </span>
        </>
      )}
    </div>
  );
}

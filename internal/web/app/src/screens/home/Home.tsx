import { MessageSquare, SquarePen } from "lucide-react";
import { Link } from "wouter";
import { useGet, useMe, type Conversation } from "@/api";
import { ago, money } from "@/lib/format";
import { useNow } from "@/lib/now";
import { isBusy, titleOf } from "@/live/status";
import { StatusBadge } from "@/live/StatusMark";
import { useRecent, useStatusOf } from "@/live/lists";
import { WaitCard } from "@/screens/chat/waits/WaitCard";
import { NoModel } from "@/screens/welcome/NoModel";
import { Empty, LinkButton, Loaded, Page, Section } from "@/ui";
import { Digest } from "./Digest";
import styles from "./Home.module.css";
import { Spend } from "./Spend";

export function Home() {
  const { username } = useMe();
  const recent = useRecent();
  const waits = useGet("/waits").data?.items ?? [];
  const active = useGet("/conversations", { query: { status: ["working", "waiting"] } }).data?.items ?? [];
  // A conversation is idle while its sub-agents work, and then only the recent list has it.
  const busy = new Map([...active, ...(recent.data ?? []).filter(isBusy)].map((each) => [each.id, each]));
  const running = [...busy.values()].filter(({ id }) => !waits.some((wait) => wait.rootId === id));
  const settled = recent.data?.filter(({ id }) => !busy.has(id)).slice(0, 8);
  const start = (
    <LinkButton variant="primary" icon={SquarePen} href="/new">
      New conversation
    </LinkButton>
  );
  return (
    <Page title="Home" description={`Welcome, ${username}.`} actions={start}>
      <NoModel />
      <Spend />
      {waits.length > 0 && (
        <Section title="Waiting for you">
          {waits.map((wait) => (
            <WaitCard key={wait.id} wait={wait} />
          ))}
        </Section>
      )}
      {running.length > 0 && (
        <Section title="Running">
          <Conversations items={running} />
        </Section>
      )}
      <Digest />
      {(settled?.length !== 0 || busy.size === 0) && (
        <Section title="Recent">
          <Loaded
            query={{ data: settled, error: recent.error, refetch: recent.refetch }}
            empty={
              <Empty icon={MessageSquare} title="No conversations yet">
                Give Elowen a task. It keeps working when you close this tab.
              </Empty>
            }
          >
            {(items) => <Conversations items={items} />}
          </Loaded>
        </Section>
      )}
    </Page>
  );
}

function Conversations({ items }: { items: Conversation[] }) {
  const statusOf = useStatusOf();
  const projects = useGet("/projects").data?.items;
  const now = useNow(30_000);
  return (
    <ul className={styles.list}>
      {items.map((conversation) => (
        <li key={conversation.id}>
          <Link href={`/c/${conversation.id}`}>
            <span className="truncate">{titleOf(conversation)}</span>
            <StatusBadge status={statusOf(conversation)} />
            <small>
              <span className="truncate">{projects?.find(({ id }) => id === conversation.projectId)?.name}</span>
              <span>{money(conversation.usage.cost)}</span>
              <span>{ago(conversation.activeAt, now)}</span>
            </small>
          </Link>
        </li>
      ))}
    </ul>
  );
}

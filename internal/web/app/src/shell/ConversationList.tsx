import { Link, useRoute } from "wouter";
import { useGet, type ListedConversation } from "@/api";
import { count, money } from "@/lib/format";
import { useRecent, useStatusOf } from "@/live/lists";
import { titleOf } from "@/live/status";
import { ListMarks } from "@/live/ListMarks";
import { StatusMark } from "@/live/StatusMark";
import { ConversationMenu } from "@/screens/chat/ConversationMenu";
import { Loaded } from "@/ui";
import styles from "./Sidebar.module.css";

export function ConversationList() {
  const pinned = useGet("/conversations", { query: { pinned: true } }).data?.items ?? [];
  return (
    <div className={styles.list}>
      <Group title="Pinned" items={pinned} />
      <Loaded query={useRecent()} empty={<p className={styles.heading}>Your conversations will be here.</p>}>
        {(items) => <Group title="Recent" items={items.filter(({ pinnedAt }) => !pinnedAt)} />}
      </Loaded>
    </div>
  );
}

function Group({ title, items }: { title: string; items: ListedConversation[] }) {
  const [, shown] = useRoute("/c/:id");
  const statusOf = useStatusOf();
  if (items.length === 0) return null;
  return (
    <>
      <h2 className={styles.heading}>{title}</h2>
      <ul aria-label={title}>
        {items.map((conversation) => (
          <li key={conversation.id} className={styles.conversation}>
            <Link
              href={`/c/${conversation.id}`}
              className={styles.item}
              title={`${count(conversation.sinceReset.tokens)} tokens · ${money(conversation.sinceReset.cost)}`}
              aria-current={conversation.id === shown?.id ? "page" : undefined}
            >
              <span className="truncate">{titleOf(conversation)}</span>
              <ListMarks conversation={conversation} />
              <StatusMark status={statusOf(conversation)} />
            </Link>
            <ConversationMenu conversation={conversation} label={`Options of ${titleOf(conversation)}`} />
          </li>
        ))}
      </ul>
    </>
  );
}

import { MessagesSquare } from "lucide-react";
import { useList, type ListedConversation } from "@/api";
import { ago, count, money, plural } from "@/lib/format";
import { ListMarks } from "@/live/ListMarks";
import { titleOf } from "@/live/status";
import { Empty, Item, Loaded, Section, Table, type Column } from "@/ui";

const statuses = { idle: "Idle", working: "Working", waiting: "Waiting", failed: "Failed" };

const columns: Column<ListedConversation>[] = [
  {
    header: "Conversation",
    cell: (row) => (
      <Item title={titleOf(row)} badges={<ListMarks conversation={row} />}>
        {row.owner} · {ago(row.activeAt)}
      </Item>
    ),
  },
  {
    header: "Status",
    minor: true,
    cell: ({ status, openWaits }) => (openWaits > 0 ? plural(openWaits, "open wait") : statuses[status]),
  },
  { header: "Model", minor: true, cell: ({ model }) => model },
  { header: "Tokens", kind: "number", cell: ({ sinceReset }) => count(sinceReset.tokens) },
  { header: "Cost", kind: "number", cell: ({ sinceReset }) => money(sinceReset.cost) },
];

export function Conversations() {
  return (
    <Section
      title="Conversations"
      description="Every account's, by the tokens used since its spend was last reset. Only its owner can open one."
    >
      <Loaded
        query={useList("/conversations", { query: { scope: "instance", limit: 50 } })}
        empty={<Empty icon={MessagesSquare} title="Nobody has had a conversation yet" />}
      >
        {(rows) => <Table label="Conversations" columns={columns} rows={rows} rowKey={(row) => row.id} />}
      </Loaded>
    </Section>
  );
}

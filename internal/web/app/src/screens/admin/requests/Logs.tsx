import { FileSearch } from "lucide-react";
import { Link } from "wouter";
import { useList, type RequestLog } from "@/api";
import { bytes, dateTime } from "@/lib/format";
import { Badge, Empty, Item, Loaded, Section, Table, type Column } from "@/ui";
import { nameOf } from "./words";

const columns: Column<RequestLog>[] = [
  {
    header: "Log",
    cell: (log) => (
      <Item
        title={<Link href={`/admin/requests/${log.id}`}>{nameOf(log)}</Link>}
        badges={log.chores && <Badge>Chores</Badge>}
      >
        {[log.username, dateTime(log.lastAt)].filter(Boolean).join(" · ")}
      </Item>
    ),
  },
  { header: "Requests", kind: "number", cell: ({ requests }) => requests.toLocaleString("en-US") },
  { header: "Stored", kind: "number", minor: true, cell: ({ storedBytes }) => bytes(storedBytes) },
];

export function Logs() {
  return (
    <Section
      title="Request log"
      description="What providers were sent, byte for byte. Each request that you read is noted in the audit log."
    >
      <Loaded query={useList("/requests")} empty={<Empty icon={FileSearch} title="No request is logged" />}>
        {(rows) => <Table label="Request logs" columns={columns} rows={rows} rowKey={(row) => row.id} />}
      </Loaded>
    </Section>
  );
}

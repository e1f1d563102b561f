import { FileSearch } from "lucide-react";
import { Link } from "wouter";
import { useGet, useList, type LoggedRequest } from "@/api";
import { bytes, count, dateTime } from "@/lib/format";
import { Badge, Empty, Item, Loaded, Table, type Column } from "@/ui";
import { Trail } from "../Trail";
import { nameOf, whyBroken } from "./words";

export function useLogName(log: string): string {
  const [conversationId] = log.split(".");
  const logs = useGet("/requests", { query: { conversationId } }, { enabled: conversationId !== "account" });
  const found = logs.data?.items.find(({ id }) => id === log);
  return found ? nameOf(found) : "Log";
}

export function LogPage({ log }: { log: string }) {
  const columns: Column<LoggedRequest>[] = [
    {
      header: "Request",
      cell: ({ number, purpose, model, at, failed }) => (
        <Item
          title={<Link href={`/admin/requests/${log}/${number}`}>Request {number}</Link>}
          badges={failed && <Badge tone="danger">Failed</Badge>}
        >
          {purpose} · {model} · {dateTime(at)}
        </Item>
      ),
    },
    {
      header: "Prefix",
      cell: ({ break: broke, shared }) =>
        broke ? (
          <Item title={<Badge tone="warning">Broke at {broke.segment}</Badge>}>{whyBroken(broke)}</Item>
        ) : shared > 0 ? (
          "Kept"
        ) : (
          "New"
        ),
    },
    { header: "Size", kind: "number", minor: true, cell: (request) => bytes(request.bytes) },
    {
      header: "Cached tokens",
      kind: "number",
      minor: true,
      cell: ({ usage }) => (usage ? count(usage.cacheRead) : "–"),
    },
  ];
  return (
    <>
      <Trail list="Requests" href="/admin/requests" title={useLogName(log)} />
      <Loaded
        query={useList("/requests/{log}", { path: { log } })}
        empty={<Empty icon={FileSearch} title="This log has no request" />}
      >
        {(rows) => <Table label="Requests" columns={columns} rows={rows} rowKey={(row) => String(row.number)} />}
      </Loaded>
    </>
  );
}

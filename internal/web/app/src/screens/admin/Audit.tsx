import { ScrollText } from "lucide-react";
import { useList, type AuditRecord } from "@/api";
import { dateTime } from "@/lib/format";
import { Badge, Dialog, Empty, Facts, Item, Loaded, Opener, Section, Snippet, Table, type Column } from "@/ui";

const actorOf = ({ actor, address }: AuditRecord) => actor ?? (address ? "Not logged in" : "The daemon");

const columns: Column<AuditRecord>[] = [
  {
    header: "Event",
    cell: ({ action, subject, at }) => (
      <Item title={<code>{action}</code>} badges={action.endsWith(".refuse") && <Badge tone="danger">Refused</Badge>}>
        {[subject, dateTime(at)].filter(Boolean).join(" · ")}
      </Item>
    ),
  },
  { header: "By", minor: true, cell: actorOf },
  { header: "From", minor: true, cell: ({ address }) => address },
  {
    header: "Actions",
    kind: "actions",
    cell: (record) => (
      <Opener small variant="ghost" label="Details">
        {(close) => <Details record={record} onClose={close} />}
      </Opener>
    ),
  },
];

export function Audit() {
  return (
    <Section title="Audit log" description="Logins and security changes, newest first.">
      <Loaded
        query={useList("/audit", { query: { limit: 50 } })}
        empty={<Empty icon={ScrollText} title="Nothing is recorded yet" />}
      >
        {(rows) => <Table label="Audit log" columns={columns} rows={rows} rowKey={(row) => row.id} />}
      </Loaded>
    </Section>
  );
}

function Details({ record, onClose }: { record: AuditRecord; onClose: () => void }) {
  const { action, subject, address, at, detail } = record;
  return (
    <Dialog title={action} onClose={onClose}>
      <Facts
        facts={{ About: subject || undefined, By: actorOf(record), From: address, When: new Date(at).toLocaleString() }}
      />
      {Object.keys(detail).length > 0 && <Snippet label="Details" text={JSON.stringify(detail, null, 2)} />}
    </Dialog>
  );
}

import type { UsageRow } from "@/api";
import { Table, type Column } from "@/ui";
import { costOf, whole, type Measure } from "./figures";
import { dayName } from "./range";
import styles from "./Usage.module.css";

const origins: Record<string, string> = {
  own: "Own chat",
  direct: "Direct messages",
  shared: "Shared rooms",
  delegated: "Sub-agents",
};

const groups = {
  day: { header: "Day", name: (row: UsageRow) => dayName(row.day ?? "", "numeric") },
  model: { header: "Model", name: (row: UsageRow) => row.model },
  account: {
    header: "Account",
    name: (row: UsageRow) => row.account ?? (row.accountId ? "A deleted account" : "The instance"),
  },
  origin: { header: "Origin", name: ({ origin = "other" }: UsageRow) => origins[origin] ?? origin },
};

export type Group = keyof typeof groups;

const figures: Column<UsageRow>[] = [
  { header: "Requests", kind: "number", cell: (row) => whole(row.requests) },
  { header: "Input", kind: "number", minor: true, cell: (row) => whole(row.input) },
  { header: "Cached", kind: "number", minor: true, cell: (row) => whole(row.cacheRead + row.cacheWrite) },
  { header: "Output", kind: "number", minor: true, cell: (row) => whole(row.output) },
  { header: "Cost", kind: "number", cell: costOf },
];

/** A report's rows, each with a bar for its share: the latest day first, or else the largest. */
export function Breakdown({ by, rows, measure }: { by: Group; rows: UsageRow[]; measure: Measure }) {
  const { header, name } = groups[by];
  const most = Math.max(1, ...rows.map(measure.of));
  const cell = (row: UsageRow) => (
    <div className={styles.share}>
      {name(row)}
      <svg aria-hidden>
        <rect className={styles.bar} width={`${(measure.of(row) / most) * 100}%`} height="100%" rx={3} />
      </svg>
    </div>
  );
  return (
    <Table
      label={`Usage by ${by}`}
      columns={[{ header, cell }, ...figures]}
      rows={rows.toSorted((a, b) => (b.day ?? "").localeCompare(a.day ?? "") || measure.of(b) - measure.of(a))}
      rowKey={(row) => row.day ?? row.model ?? row.accountId ?? row.origin ?? ""}
    />
  );
}

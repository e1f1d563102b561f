import { History } from "lucide-react";
import { dateTime, money } from "@/lib/format";
import { Badge, Dialog, Empty, Item, Loaded, Table, type Column } from "@/ui";
import { usePluginGet } from "../api";
import { jobsRoute, type Job, type Run } from "./jobs";

const labels = { running: "Running", done: "Done", failed: "Failed", stopped: "Stopped", missed: "Missed" };
const tones = { running: "info", done: "success", failed: "danger", stopped: "neutral", missed: "warning" } as const;

export function Outcome({ run: { outcome, times } }: { run: Run }) {
  return (
    <Badge tone={tones[outcome]}>
      {labels[outcome]}
      {times > 1 && ` ${times} times`}
    </Badge>
  );
}

const columns: Column<Run>[] = [
  {
    header: "Due",
    cell: (run) => (
      <Item title={dateTime(run.dueAt)} badges={<Outcome run={run} />}>
        {run.note}
      </Item>
    ),
  },
  { header: "Cost", kind: "number", cell: ({ cost }) => money(cost) },
];

export function Runs({ job, onClose }: { job: Job; onClose: () => void }) {
  const query = usePluginGet<{ items: Run[] }>(`${jobsRoute}/${job.id}/runs`);
  return (
    <Dialog large title={`Runs of ${job.name}`} description="The latest 100." onClose={onClose}>
      <Loaded query={{ ...query, data: query.data?.items }} empty={<Empty icon={History} title="It has not run yet" />}>
        {(rows) => <Table label="Runs" columns={columns} rows={rows} rowKey={(row) => row.id} />}
      </Loaded>
    </Dialog>
  );
}

import { CircleCheck, CircleDashed, CircleSlash, CircleStop, CircleX, Hand, MonitorOff } from "lucide-react";
import { Badge, Spinner } from "@/ui";
import type { Status } from "./status";
import styles from "./StatusMark.module.css";

const looks = {
  working: { label: "Working", tone: "info", Icon: Spinner },
  needsYou: { label: "Needs you", tone: "warning", Icon: Hand },
  offline: { label: "Waiting for a computer", tone: "warning", Icon: MonitorOff },
  failed: { label: "Failed", tone: "danger", Icon: CircleX },
  done: { label: "Done", tone: "success", Icon: CircleCheck },
  stopped: { label: "Stopped", tone: "neutral", Icon: CircleStop },
  pending: { label: "Pending", tone: "neutral", Icon: CircleDashed },
  skipped: { label: "Skipped", tone: "neutral", Icon: CircleSlash },
} as const;

/** A status as an icon. */
export function StatusMark({ status }: { status: Status }) {
  if (status === "idle") return null;
  const { label, tone, Icon } = looks[status];
  return (
    <span role="img" aria-label={label} title={label} data-tone={tone} className={styles.mark}>
      <Icon />
    </span>
  );
}

/** A status in words. */
export function StatusBadge({ status }: { status: Status }) {
  return status !== "idle" && <Badge tone={looks[status].tone}>{looks[status].label}</Badge>;
}

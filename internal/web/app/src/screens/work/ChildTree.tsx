import { ChevronDown, ChevronRight, CircleStop } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, useAction, type Child, type Wait } from "@/api";
import { money } from "@/lib/format";
import { waitStatus, workStatus } from "@/live/status";
import { StatusMark } from "@/live/StatusMark";
import { IconButton, Loaded } from "@/ui";
import { Elapsed } from "./Elapsed";
import styles from "./Items.module.css";
import { useChildren } from "./useWork";

export function ChildTree({ items, waits }: { items: Child[]; waits: Wait[] }) {
  return (
    <ul className={styles.list}>
      {items.toReversed().map((child) => (
        <Branch key={child.id} child={child} waits={waits} />
      ))}
    </ul>
  );
}

export function ChildFacts({ child }: { child: Child }) {
  return (
    <>
      {child.model.replace(/^[^/]*\//, "")} · {money(child.usage.cost)} ·{" "}
      <Elapsed from={child.startedAt} to={child.endedAt} />
    </>
  );
}

function Branch({ child, waits }: { child: Child; waits: Wait[] }) {
  const { id, status } = child;
  const name = child.name || "Sub-agent";
  // Only open branches are fetched. One opens by itself while it has children at work, and then stays so.
  const [chosen, setChosen] = useState<boolean>();
  if (chosen === undefined && child.pendingResults > 0) setChosen(true);
  const open = chosen ?? false;
  const below = useChildren(id, open);
  const stop = useAction(() => api.post("/conversations/{id}/stop", { path: { id } }));
  return (
    <li>
      <div className={styles.item}>
        <Link href={`/c/${id}`} className={styles.about}>
          <StatusMark status={waitStatus(waits.filter((wait) => wait.conversationId === id)) ?? workStatus[status]} />
          <span className="truncate">{name}</span>
          <small className="truncate">
            <ChildFacts child={child} />
          </small>
        </Link>
        {child.hasChildren && (
          <IconButton
            small
            icon={open ? ChevronDown : ChevronRight}
            label={`Sub-agents of ${name}`}
            aria-pressed={open}
            onClick={() => setChosen(!open)}
          />
        )}
        {status === "running" && (
          <IconButton
            small
            icon={CircleStop}
            label={`Stop ${name}`}
            busy={stop.isPending}
            onClick={() => stop.mutate()}
          />
        )}
      </div>
      {open && <Loaded query={below}>{({ items }) => <ChildTree items={items} waits={waits} />}</Loaded>}
    </li>
  );
}

import { Maximize2 } from "lucide-react";
import { api, useAction } from "@/api";
import { workStatus } from "@/live/status";
import { StatusBadge } from "@/live/StatusMark";
import { Button, IconButton } from "@/ui";
import { Elapsed } from "./Elapsed";
import styles from "./WorkflowCard.module.css";
import { WorkflowView, type WorkflowProps } from "./WorkflowView";

export function WorkflowCard({ onEnlarge, ...props }: WorkflowProps & { onEnlarge: () => void }) {
  const { workflow } = props;
  const { id, status, generation, nodes } = workflow;
  const title = workflow.title || "Workflow";
  const options = { refresh: ["/conversations/{id}/workflows" as const] };
  const stop = useAction(() => api.post("/workflows/{id}/stop", { path: { id } }), options);
  const resume = useAction(() => api.post("/workflows/{id}/resume", { path: { id }, body: { generation } }), options);

  return (
    <article aria-label={title} className={styles.card}>
      <header>
        <h4 className="truncate">{title}</h4>
        <StatusBadge status={workStatus[status]} />
        <IconButton small icon={Maximize2} label="Enlarge the graph" onClick={onEnlarge} />
      </header>
      <WorkflowView {...props} />
      <footer>
        <span>
          {nodes.filter((node) => node.status === "done").length} of {nodes.length} done ·{" "}
          <Elapsed from={workflow.createdAt} to={workflow.endedAt} />
        </span>
        {status === "running" && (
          <Button small busy={stop.isPending} onClick={() => stop.mutate()}>
            Stop
          </Button>
        )}
        {(status === "stopped" || status === "error") && (
          <Button small busy={resume.isPending} onClick={() => resume.mutate()}>
            Resume
          </Button>
        )}
      </footer>
    </article>
  );
}

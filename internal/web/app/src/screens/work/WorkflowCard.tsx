import { Maximize2 } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { api, useAction, type Child, type Wait, type Workflow } from "@/api";
import { useParam } from "@/lib/param";
import { workStatus } from "@/live/status";
import { StatusBadge } from "@/live/StatusMark";
import { Button, Dialog, IconButton, Loading } from "@/ui";
import { Elapsed } from "./Elapsed";
import { NodeDetail } from "./NodeDetail";
import styles from "./WorkflowCard.module.css";

const Graph = lazy(() => import("./Graph"));

export function WorkflowCard({ workflow, agents, waits }: { workflow: Workflow; agents: Child[]; waits: Wait[] }) {
  const { id, status, generation } = workflow;
  const title = workflow.title || "Workflow";
  const [chosen, setChosen] = useState<string>();
  const [enlarged, setEnlarged] = useParam("workflow");
  const options = { refresh: ["/conversations/{id}/workflows" as const] };
  const stop = useAction(() => api.post("/workflows/{id}/stop", { path: { id } }), options);
  const resume = useAction(() => api.post("/workflows/{id}/resume", { path: { id }, body: { generation } }), options);

  // A node whose sub-agent asks for something needs a person, too.
  const nodes = workflow.nodes.map((node) =>
    waits.some((wait) => wait.kind !== "computer" && wait.conversationId === node.childId)
      ? { ...node, status: "waiting" as const }
      : node,
  );
  const node = nodes.find((node) => node.id === chosen);
  const view = (large: boolean) => (
    <>
      <Suspense fallback={<Loading />}>
        <Graph steps={nodes} chosen={chosen} onChoose={setChosen} large={large} />
      </Suspense>
      {node && <NodeDetail workflow={workflow} node={node} agent={agents.find((agent) => agent.id === node.childId)} />}
    </>
  );
  return (
    <article aria-label={title} className={styles.card}>
      <header>
        <h4 className="truncate">{title}</h4>
        <StatusBadge status={workStatus[status]} />
        <IconButton small icon={Maximize2} label="Enlarge the graph" onClick={() => setEnlarged(id)} />
      </header>
      {view(false)}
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
      {enlarged === id && (
        <Dialog large title={title} onClose={() => setEnlarged(null)}>
          {view(true)}
        </Dialog>
      )}
    </article>
  );
}

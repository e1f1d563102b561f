import { Link } from "wouter";
import { useGet, type Child, type Workflow, type WorkflowNode } from "@/api";
import { sentence } from "@/lib/format";
import { workStatus } from "@/live/status";
import { StatusBadge } from "@/live/StatusMark";
import { Markdown } from "@/markdown/Markdown";
import { Loaded } from "@/ui";
import { ChildFacts } from "./ChildTree";
import styles from "./WorkflowCard.module.css";

export function NodeDetail({ workflow, node, agent }: { workflow: Workflow; node: WorkflowNode; agent?: Child }) {
  const done = node.status === "done";
  const result = useGet(
    "/workflows/{id}/result",
    { path: { id: workflow.id }, query: { node: node.id } },
    { enabled: done },
  );
  return (
    <section aria-label={`Step ${node.id}`} className={styles.detail}>
      <header>
        <strong className="truncate">{node.id}</strong>
        <StatusBadge status={workStatus[node.status]} />
        {node.childId && <Link href={`/c/${node.childId}`}>Transcript</Link>}
      </header>
      {agent && (
        <p className="muted">
          <ChildFacts child={agent} />
        </p>
      )}
      {node.deps.length > 0 && <p className="muted">After {node.deps.join(", ")}</p>}
      {node.failure && <p>{sentence(node.failure)}</p>}
      {done && (
        <div role="group" aria-label="Result" tabIndex={0} className={styles.result}>
          <Loaded query={result}>{({ text }) => <Markdown text={text} />}</Loaded>
        </div>
      )}
    </section>
  );
}

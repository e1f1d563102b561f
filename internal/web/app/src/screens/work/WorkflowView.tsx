import { lazy, Suspense, useState } from "react";
import type { Child, Wait, Workflow } from "@/api";
import { Loading } from "@/ui";
import { NodeDetail } from "./NodeDetail";

const Graph = lazy(() => import("./Graph"));

export interface WorkflowProps {
  workflow: Workflow;
  agents: Child[];
  waits: Wait[];
}

/** The graph, and the detail of the node that is chosen in it. */
export function WorkflowView({ workflow, agents, waits, large }: WorkflowProps & { large?: boolean }) {
  const [chosen, setChosen] = useState<string>();
  // A node whose sub-agent asks for something needs a person, too.
  const nodes = workflow.nodes.map((node) =>
    waits.some((wait) => wait.kind !== "computer" && wait.conversationId === node.childId)
      ? { ...node, status: "waiting" as const }
      : node,
  );
  const node = nodes.find(({ id }) => id === chosen);
  return (
    <>
      <Suspense fallback={<Loading />}>
        <Graph steps={nodes} chosen={chosen} onChoose={setChosen} large={large} />
      </Suspense>
      {node && <NodeDetail workflow={workflow} node={node} agent={agents.find(({ id }) => id === node.childId)} />}
    </>
  );
}

import "@xyflow/react/dist/base.css";

import {
  Controls,
  Handle,
  Position,
  ReactFlow,
  useReactFlow,
  useViewportStore,
  type Edge,
  type Node,
  type NodeProps,
} from "@xyflow/react";
import { useEffect, useMemo } from "react";
import type { WorkflowNode } from "@/api";
import { workStatus } from "@/live/status";
import { StatusMark } from "@/live/StatusMark";
import styles from "./Graph.module.css";
import { layOut } from "./layout";

type StepNode = Node<{ step: WorkflowNode; chosen: boolean; onChoose: (id: string) => void }>;

const [width, height] = [124, 34];

function Step({ data: { step, chosen, onChoose } }: NodeProps<StepNode>) {
  return (
    <>
      <Handle type="target" position={Position.Top} isConnectable={false} />
      <button
        type="button"
        title={step.id}
        aria-pressed={chosen}
        data-status={step.status}
        className={styles.step}
        onClick={() => onChoose(step.id)}
      >
        <StatusMark status={workStatus[step.status]} />
        <span className="truncate">{step.id}</span>
      </button>
      <Handle type="source" position={Position.Bottom} isConnectable={false} />
    </>
  );
}

const nodeTypes = { step: Step };
const fit = { maxZoom: 1, padding: 0.12 };

/** React Flow fits a graph only once, and a phone can be turned. */
function FitToFrame() {
  const { fitView } = useReactFlow();
  const width = useViewportStore((flow) => flow.width);
  useEffect(() => void fitView(fit), [fitView, width]);
  return null;
}

interface Props {
  steps: WorkflowNode[];
  chosen?: string;
  onChoose: (id: string) => void;
  /** Fills a dialog, and can be zoomed. */
  large?: boolean;
}

export default function Graph({ steps, chosen, onChoose, large = false }: Props) {
  const { nodes, edges, rows } = useMemo(() => {
    const places = layOut(steps);
    const nodes = steps.map((step): StepNode => {
      const { row = 0, column = 0 } = places.get(step.id) ?? {};
      const position = { x: column * (width + 14), y: row * (height + 30) };
      const size = { width, height };
      return {
        id: step.id,
        type: "step",
        position,
        ...size,
        measured: size,
        data: { step, chosen: step.id === chosen, onChoose },
      };
    });
    const edges = steps.flatMap(({ id, deps, status }) =>
      deps.map((source): Edge => ({
        id: JSON.stringify([source, id]),
        source,
        target: id,
        animated: status === "running",
      })),
    );
    return { nodes, edges, rows: Math.max(...[...places.values()].map(({ row }) => row + 1)) };
  }, [steps, chosen, onChoose]);

  return (
    <div className={styles.graph} style={{ height: large ? "52dvh" : Math.min(340, rows * (height + 30) + 20) }}>
      <ReactFlow
        key={steps.length} // to fit again when nodes are added
        nodes={nodes}
        edges={edges}
        nodeTypes={nodeTypes}
        fitView
        fitViewOptions={fit}
        minZoom={0.05}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        zoomOnScroll={large}
        preventScrolling={large}
      >
        <FitToFrame />
        {large && <Controls showInteractive={false} fitViewOptions={fit} />}
      </ReactFlow>
    </div>
  );
}

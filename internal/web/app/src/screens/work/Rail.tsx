import { Network, X } from "lucide-react";
import type { ReactNode } from "react";
import type { State } from "@/api";
import { Dialog, Empty, IconButton, Loaded, Modal } from "@/ui";
import { ChildTree } from "./ChildTree";
import { Processes } from "./Processes";
import styles from "./Rail.module.css";
import type { Work } from "./useWork";
import { WorkflowCard } from "./WorkflowCard";
import { WorkflowView } from "./WorkflowView";

export function Rail({ state, work }: { state: State; work: Work }) {
  const close = () => work.setOpen(false);
  const rail = (
    <aside aria-label="Work" className={styles.rail}>
      <header>
        <h2>Work</h2>
        <IconButton small icon={X} label="Close the work rail" onClick={close} />
      </header>
      <div className={styles.content}>
        <Contents state={state} work={work} />
      </div>
    </aside>
  );
  const { open, beside, enlarged } = work;
  return (
    <>
      {open && beside && rail}
      {open && !beside && !enlarged && (
        <Modal title="Work" className={styles.drawer} onClose={close}>
          {rail}
        </Modal>
      )}
      {enlarged && (
        <Dialog large title={enlarged.title || "Workflow"} onClose={() => work.enlarge(null)}>
          <WorkflowView large workflow={enlarged} agents={work.children.data?.items ?? []} waits={state.waits} />
        </Dialog>
      )}
    </>
  );
}

function Contents({ state: { conversation, waits }, work }: { state: State; work: Work }) {
  return (
    <Loaded query={work.workflows}>
      {({ items: workflows }) => (
        <Loaded query={work.children}>
          {({ items: children }) => {
            const delegated = children.filter((child) => !child.workflowId);
            if (workflows.length + children.length + conversation.processes.length === 0) {
              return (
                <Empty icon={Network} title="Nothing runs here">
                  Sub-agents, workflows and background commands show up as they start.
                </Empty>
              );
            }
            return (
              <>
                <Part title="Sub-agents" count={delegated.length}>
                  <ChildTree items={delegated} waits={waits} />
                </Part>
                <Part title="Workflows" count={workflows.length}>
                  {workflows.map((workflow) => (
                    <WorkflowCard
                      key={workflow.id}
                      workflow={workflow}
                      agents={children}
                      waits={waits}
                      onEnlarge={() => work.enlarge(workflow.id)}
                    />
                  ))}
                </Part>
                <Part title="Commands" count={conversation.processes.length}>
                  <Processes conversation={conversation} />
                </Part>
              </>
            );
          }}
        </Loaded>
      )}
    </Loaded>
  );
}

function Part({ title, count, children }: { title: string; count: number; children: ReactNode }) {
  if (count === 0) return null;
  return (
    <section aria-label={title} className={styles.part}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

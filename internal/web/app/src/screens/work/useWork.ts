import { useGet, type Process } from "@/api";
import { useMedia } from "@/lib/media";
import { useParam } from "@/lib/param";

export const useChildren = (id: string, enabled = true) =>
  useGet("/conversations/{id}/children", { path: { id }, query: { all: true } }, { enabled });

export type Work = ReturnType<typeof useWork>;

/** What runs under a conversation. Where there is room, the rail opens by itself once there is any. */
export function useWork(id: string, processes: Process[]) {
  const children = useChildren(id);
  const workflows = useGet("/conversations/{id}/workflows", { path: { id } });
  const beside = useMedia("(width >= 1180px)");
  const [chosen, choose] = useParam("work");
  const [enlarged, enlarge] = useParam("workflow");
  const items = [
    ...(children.data?.items ?? []).filter((child) => !child.workflowId),
    ...(workflows.data?.items ?? []),
  ];
  const background = processes.filter(({ mode }) => mode !== "foreground").length;
  return {
    children,
    workflows,
    beside,
    running: items.filter(({ status }) => status === "running").length + background,
    enlarged: workflows.data?.items.find((workflow) => workflow.id === enlarged),
    enlarge,
    open: chosen ? chosen === "open" : beside && items.length + background > 0,
    setOpen: (open: boolean) => choose(open ? "open" : "closed"),
  };
}

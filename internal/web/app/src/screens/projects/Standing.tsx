import type { Project } from "@/api";
import { Badge } from "@/ui";

const kinds: Record<string, string> = { host: "Server folder", managed: "Managed", local: "Computer" };

export const kindOf = ({ kind }: Project): string => kinds[kind] ?? kind;

/** Whether tools can run in a project. */
export function Standing({ project: { kind, online, deleting } }: { project: Project }) {
  if (deleting) return <Badge tone="danger">Being deleted</Badge>;
  if (online) return <Badge tone="success">Online</Badge>;
  return kind === "local" ? <Badge>Offline</Badge> : <Badge tone="warning">No sandbox</Badge>;
}

import type { Project } from "@/api";
import type { Choice } from "@/ui";

/** The projects that a conversation can start in, or move to. */
export const projectChoices = (projects: Project[]): Choice[] =>
  projects
    .filter(({ deleting }) => !deleting)
    .map(({ id, name, kind, path, online }) => ({
      value: id,
      label: name,
      hint: online ? path : `${kind === "local" ? "Offline" : "No sandbox"} · ${path}`,
    }));

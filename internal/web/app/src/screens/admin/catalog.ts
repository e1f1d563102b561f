import { useGet } from "@/api";
import type { Choice } from "@/ui";

/** Every model of the instance, granted to this administrator or not. */
export function useModelChoices(): Choice[] {
  const providers = useGet("/providers").data?.items ?? [];
  return providers.flatMap(({ name, models }) =>
    models.map(({ id }) => ({ value: `${name}/${id}`, label: `${name}/${id}` })),
  );
}

/** The shared projects, and those personal ones that are named. */
export function useProjectChoices(personal: string[] = []): Choice[] {
  const projects = useGet("/projects", { query: { all: true } }).data?.items ?? [];
  return projects
    .filter((project) => !project.personal || personal.includes(project.id))
    .map((project) => ({ value: project.id, label: project.name, hint: project.personal ? "Personal" : undefined }));
}

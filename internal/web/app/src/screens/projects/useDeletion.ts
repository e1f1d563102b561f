import { api, useAction, type DeletionChoice } from "@/api";

/** Begins a project's deletion, or tries again. The first choice holds. */
export const useDeletion = (id: string) =>
  useAction((body: DeletionChoice) => api.post("/projects/{id}/deletion", { path: { id }, body }), {
    inline: true,
    refresh: ["/projects", "/projects/{id}/deletion", "/computers"],
  });

export type Deleting = ReturnType<typeof useDeletion>;

import { useGet, useMe, type Project } from "@/api";

/** The feed tells only a project's members of it, so an administrator's view of the others asks this often. */
export const outsiderPoll = 3_000;

export interface Listed extends Project {
  member: boolean;
}

/** The account's projects and, for an administrator who asks for `all`, everyone else's. */
export function useProjects(all: boolean) {
  const everyone = useMe().admin && all;
  const own = useGet("/projects");
  const others = useGet("/projects", { query: { all: true } }, { enabled: everyone, every: outsiderPoll });
  const shown = everyone ? others : own;
  const ids = new Set(own.data?.items.map(({ id }) => id));
  return {
    data: own.data && shown.data?.items.map((project): Listed => ({ ...project, member: ids.has(project.id) })),
    error: own.error ?? shown.error,
    refetch: () => Promise.all([own.refetch(), shown.refetch()]),
  };
}

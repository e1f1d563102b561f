import { useQuery } from "@tanstack/react-query";
import { api, refresh, useAction } from "@/api";
import type { AnyInput } from "@/api/client";
import { pluginQueries } from "@/live/feed";

type Send = <T = unknown>(route: string, input?: AnyInput) => Promise<T>;

/** Calls plugins' own routes, which the generated types lack: `pluginApi.get("/plugins/cron/jobs")`. */
export const pluginApi = api as unknown as Record<keyof typeof api, Send>;

/** Reads such a route, and again whenever a plugin publishes an event. */
export function usePluginGet<T>(route: string, input: AnyInput = {}) {
  return useQuery({
    queryKey: [pluginQueries, route, input],
    queryFn: ({ signal }) => pluginApi.get<T>(route, { ...input, signal }),
  });
}

/** `useAction` for such a route. It refreshes all that `usePluginGet` shows. */
export const usePluginAction: typeof useAction = (act, options) =>
  useAction((value) => act(value).finally(() => refresh(pluginQueries)), options);

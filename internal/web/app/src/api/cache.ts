import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { pause } from "@/lib/pause";
import { ApiError, hasCode } from "./client";

/** Asks again who is logged in, if an error says that nobody is. */
export function checkLogin(error: unknown): void {
  if (hasCode(error, "unauthenticated", "invalid_token", "account_disabled")) void refresh("/me");
}

export const cache = new QueryClient({
  queryCache: new QueryCache({
    onError: (error, query) => {
      if (query.queryKey[0] !== "/me") checkLogin(error);
    },
  }),
  mutationCache: new MutationCache({ onError: checkLogin }),
  defaultOptions: {
    // A daemon on this computer can be reached when the browser thinks itself offline.
    queries: {
      networkMode: "always",
      staleTime: 5_000,
      retry: (failures, error) => failures < 2 && error instanceof ApiError && error.passing,
    },
    mutations: { networkMode: "always" },
  },
});

/** Fetches again whatever is shown of these routes, with any parameters. */
export async function refresh(...routes: string[]): Promise<void> {
  await Promise.all(
    routes.map(async (route) => {
      // An answer on its way may be older than the change.
      await cache.cancelQueries({ queryKey: [route] });
      await cache.invalidateQueries({ queryKey: [route] });
    }),
  );
}

const refreshing = new Map<string, { again: boolean }>();

/** Like `refresh`, for signals that come in bursts: a route is fetched a few times a second at most. */
export function refreshSoon(...routes: string[]): void {
  for (const route of routes) {
    const running = refreshing.get(route);
    if (running) running.again = true;
    else void keepRefreshing(route);
  }
}

async function keepRefreshing(route: string): Promise<void> {
  const asked = { again: true };
  refreshing.set(route, asked);
  while (asked.again) {
    asked.again = false;
    await refresh(route);
    await pause(300);
  }
  refreshing.delete(route);
}

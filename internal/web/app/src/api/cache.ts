import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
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
  await Promise.all(routes.map((route) => cache.invalidateQueries({ queryKey: [route] })));
}

import { keepPreviousData, useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "@/ui/toasts";
import { refresh } from "./cache";
import { api, type AnyInput, type Arguments, type Input, type Output, type Route } from "./client";

interface GetOptions {
  enabled?: boolean;
  /** Fetches again this often, in milliseconds. */
  every?: number;
  /** Shows the last answer while the one for new parameters loads. */
  keep?: boolean;
}

type GetArguments<P extends Route<"get">> = Arguments<Input<"get", P>, [options?: GetOptions]>;
type Item<P extends Route<"get">> = Output<"get", P> extends { items: (infer I)[] } ? I : never;

const get = api.get as <T>(route: string, input: AnyInput) => Promise<T>;

function split(rest: unknown[]) {
  const [input = {}, { enabled, every, keep } = {}] = rest as [AnyInput?, GetOptions?];
  return { input, options: { enabled, refetchInterval: every, placeholderData: keep ? keepPreviousData : undefined } };
}

/** Reads a route. */
export function useGet<P extends Route<"get">>(route: P, ...rest: GetArguments<P>) {
  const { input, options } = split(rest);
  return useQuery<Output<"get", P>>({
    queryKey: [route, input],
    queryFn: ({ signal }) => get(route, { ...input, signal }),
    ...(options as object),
  });
}

/** Reads a list a page at a time. Its `data` is the items so far. */
export function useList<P extends Route<"get">>(route: P, ...rest: GetArguments<P>) {
  const { input, options } = split(rest);
  return useInfiniteQuery({
    queryKey: [route, input, "pages"],
    queryFn: ({ signal, pageParam: cursor }) =>
      get<{ items: Item<P>[]; next: string | null }>(route, { ...input, query: { ...input.query, cursor }, signal }),
    initialPageParam: "",
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    ...(options as object),
  });
}

interface ActionOptions<Result, Value> {
  /** The routes whose answers it changes. */
  refresh?: Route<"get">[];
  /** A toast for when it has worked. */
  success?: string;
  onSuccess?: (result: Result, value: Value) => void;
  /** The caller shows the error, as a Form does. Otherwise it is a toast. */
  inline?: boolean;
}

/** Changes something. Call `mutate` on what it returns. */
export function useAction<Result, Value = void>(
  act: (value: Value) => Promise<Result>,
  options: ActionOptions<Result, Value> = {},
) {
  return useMutation({
    mutationFn: act,
    onSuccess: async (result, value) => {
      await refresh(...(options.refresh ?? []));
      if (options.success) toast.success(options.success);
      options.onSuccess?.(result, value);
    },
    onError: (error) => {
      if (!options.inline) toast.error(error);
      // A refusal may mean that what is shown is out of date.
      void refresh(...(options.refresh ?? []));
    },
  });
}

import type { paths, Problem } from "./schema";

const prefix = "/api/v1";

/** The generated routes, without their common prefix. */
type Routes = { [P in keyof paths as P extends `${typeof prefix}${infer Rest}` ? Rest : P]: paths[P] };
type Method = "get" | "post" | "put" | "patch" | "delete";

export type Route<M extends Method> = {
  [P in keyof Routes]: Routes[P][M] extends { responses: unknown } ? P : never;
}[keyof Routes];

type Json<T> = T extends { content: { "application/json": infer Body } } ? Body : undefined;
type Parameters<O> = O extends { parameters: infer P } ? Omit<P, "header" | "cookie"> : never;
type Body<O> = O extends { requestBody: infer B }
  ? { body: Json<B> extends undefined ? Blob : Json<B> }
  : O extends { requestBody?: infer B }
    ? { body?: Json<B> | Blob }
    : never;
type Reply<O> = O extends { responses: infer R } ? Json<R[keyof R & (200 | 201 | 202 | 204)]> : never;

export type Input<M extends Method, P extends Route<M>> = Parameters<Routes[P][M]> &
  Body<Routes[P][M]> & { signal?: AbortSignal };
export type Output<M extends Method, P extends Route<M>> = Reply<Routes[P][M]>;

/** An argument list in which the input may be left out if all of its fields may. */
export type Arguments<I, Rest extends unknown[] = []> = object extends I ? [I?, ...Partial<Rest>] : [I, ...Rest];

export type Client = {
  [M in Method]: <P extends Route<M>>(route: P, ...input: Arguments<Input<M, P>>) => Promise<Output<M, P>>;
};

export interface AnyInput {
  path?: Record<string, string | number>;
  query?: Record<string, string | number | boolean | string[] | null | undefined>;
  body?: unknown;
  signal?: AbortSignal;
}

/** A refusal by the daemon or, with the status 0, no answer at all. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }

  /** Whether the same request may succeed later. It may also have been carried out already. */
  get passing(): boolean {
    return this.status === 0 || this.status === 503 || (this.code === "no_answer" && this.status >= 500);
  }
}

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof ApiError && codes.includes(error.code);

export async function errorOf(response: Response): Promise<ApiError> {
  const problem = (await response.json().catch(() => null)) as Partial<Problem> | null;
  const detail = problem?.detail ?? `the server answered with status ${response.status}`;
  return new ApiError(response.status, problem?.code ?? "no_answer", detail);
}

/** The address of a route, as for a link or an image. */
export function urlOf(route: keyof Routes, { path = {}, query = {} }: AnyInput = {}): string {
  const filled = route.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(path[name] ?? ""));
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null && value !== "") search.set(name, String(value));
  }
  return (route === "/health" ? "" : prefix) + filled + (search.size > 0 ? `?${search.toString()}` : "");
}

export function createClient({ origin = "", headers = {} } = {}): Client {
  const method =
    (name: string) =>
    async (route: keyof Routes, input: AnyInput = {}): Promise<unknown> => {
      const { body, signal } = input;
      const raw = body === undefined || body instanceof Blob;
      try {
        const response = await fetch(origin + urlOf(route, input), {
          method: name,
          signal,
          headers: raw ? headers : { ...headers, "Content-Type": "application/json" },
          body: raw ? body : JSON.stringify(body),
        });
        if (!response.ok) throw await errorOf(response);
        const text = await response.text();
        return text === "" ? undefined : JSON.parse(text);
      } catch (error) {
        throw error instanceof TypeError ? new ApiError(0, "unreachable", "Elowen cannot be reached") : error;
      }
    };
  const [get, post, put, patch, remove] = ["GET", "POST", "PUT", "PATCH", "DELETE"].map(method);
  return { get, post, put, patch, delete: remove } as Client;
}

export const api = createClient();

import { createParser } from "eventsource-parser";
import { checkLogin } from "@/api/cache";
import { ApiError, errorOf } from "@/api/client";
import { backoff, pause } from "@/lib/pause";

// The daemon sends a heartbeat every 15 seconds.
const silenceLimit = 40_000;

export interface Follower<Event> {
  url: string;
  /** The id of the last event, from which the stream resumes. */
  lastId?: string;
  onEvent: (event: Event) => void;
  onOpen?: () => void;
  /** It broke, and is tried again unless the error is a 404. */
  onBreak?: (error: ApiError) => void;
}

async function read<Event>(follower: Follower<Event>, signal: AbortSignal, opened: () => void): Promise<void> {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), silenceLimit);
  let watchdog = watch();
  try {
    const response = await fetch(follower.url, {
      signal: AbortSignal.any([signal, silence.signal]),
      headers: follower.lastId ? { "Last-Event-ID": follower.lastId } : {},
      cache: "no-store",
    });
    if (!response.ok || !response.body) throw await errorOf(response);
    opened();
    const parser = createParser({
      onEvent({ id, event, data }) {
        follower.lastId = id ?? follower.lastId;
        follower.onEvent({ event, data: JSON.parse(data) as unknown } as Event);
      },
    });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done && !signal.aborted; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      parser.feed(chunk.value);
    }
  } finally {
    clearTimeout(watchdog);
    silence.abort();
  }
}

/** Follows server-sent events until the signal aborts. Unlike EventSource, it can be resumed later and says why it broke. */
export async function follow<Event>(follower: Follower<Event>, signal: AbortSignal): Promise<void> {
  for (let failures = 0; ; failures++) {
    const cause = await read(follower, signal, () => {
      failures = 0;
      follower.onOpen?.();
    }).catch((error: unknown) => error);
    if (signal.aborted) return;
    const error = cause instanceof ApiError ? cause : new ApiError(0, "unreachable", "Elowen cannot be reached");
    checkLogin(error);
    follower.onBreak?.(error);
    if (error.status === 404) return;
    await pause(backoff(failures), signal);
  }
}

/** Runs a task whenever the tab can be seen, as a browser has only six connections to a server. Returns how to end that. */
export function whileVisible(task: (signal: AbortSignal) => Promise<unknown>): () => void {
  let running: AbortController | undefined;
  function update() {
    running?.abort();
    running = document.hidden ? undefined : new AbortController();
    if (running) void task(running.signal);
  }
  update();
  document.addEventListener("visibilitychange", update);
  return () => {
    document.removeEventListener("visibilitychange", update);
    running?.abort();
  };
}

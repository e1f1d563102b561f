import type { Draft, Message, Notice, paths, Retry, State } from "@/api/schema";

type Stream = paths["/api/v1/conversations/{id}/events"]["get"]["responses"][200]["content"]["text/event-stream"];

/** An event of the stream, or a page of history that ends just before the message `before`. */
export type LiveEvent = Stream | { event: "older"; data: { before: string; messages: Message[]; hasOlder: boolean } };

/** All that is known of one conversation. */
export interface Live {
  state?: State;
  messages: Message[];
  hasOlder: boolean;
  draft?: Draft;
  retry?: Retry;
  notice?: Notice;
  /** The end of what each running call has printed. */
  outputs: Record<string, string>;
  deleted?: boolean;
}

export const nothingYet: Live = { messages: [], hasOlder: false, outputs: {} };

const keptOutput = 20_000;

function append(live: Live, message: Message): Live {
  if (Number(message.id) <= Number(live.messages.at(-1)?.id ?? -1)) return live;
  const next = { ...live, messages: [...live.messages, message], notice: undefined };
  if (message.role === "assistant") return { ...next, draft: undefined, retry: undefined };
  if (message.role === "tool") {
    return {
      ...next,
      outputs: Object.fromEntries(Object.entries(live.outputs).filter(([id]) => id !== message.toolCallId)),
    };
  }
  if (!live.state) return next;
  return {
    ...next,
    state: { ...live.state, queued: live.state.queued.filter(({ inputId }) => inputId !== message.inputId) },
  };
}

function extend(draft: Draft | undefined, more: Draft): Draft {
  if (draft?.attempt !== more.attempt) return more;
  return {
    attempt: draft.attempt,
    text: (draft.text ?? "") + (more.text ?? ""),
    reasoning: (draft.reasoning ?? "") + (more.reasoning ?? ""),
  };
}

const atRest = { draft: undefined, retry: undefined };

export function reduce(live: Live, { event, data }: LiveEvent): Live {
  switch (event) {
    case "snapshot": {
      const { messages, hasOlder, ...state } = data;
      return { ...nothingYet, state, messages, hasOlder };
    }
    case "older":
      if (live.messages[0]?.id !== data.before) return live; // a snapshot has come since it was asked for
      return { ...live, messages: [...data.messages, ...live.messages], hasOlder: data.hasOlder };
    case "message":
      return append(live, data);
    case "turn":
      return { ...(data.message ? append(live, data.message) : live), ...atRest, outputs: {} };
    case "state":
      return { ...live, state: data, notice: undefined, ...(data.conversation.status !== "working" && atRest) };
    case "draft":
      return { ...live, draft: data };
    case "delta":
      return { ...live, draft: extend(live.draft, data), retry: undefined, notice: undefined };
    case "retry":
      return { ...live, retry: data, draft: undefined };
    case "toolOutput": {
      const printed = ((live.outputs[data.callId] ?? "") + data.text).slice(-keptOutput);
      return { ...live, outputs: { ...live.outputs, [data.callId]: printed } };
    }
    case "notice":
      return { ...live, notice: data };
    case "deleted":
      return { ...live, deleted: true };
    default: // from a newer daemon
      return live;
  }
}

import type { Conversation, Wait } from "@/api";

export type Status =
  "idle" | "working" | "needsYou" | "offline" | "failed" | "done" | "stopped" | "pending" | "skipped";

export const isBusy = ({ status, pendingResults }: Conversation): boolean =>
  status === "working" || status === "waiting" || pendingResults > 0;

/** What these open waits hold up their conversation for. A computer's takes no answer. */
export function waitStatus(waits: Wait[]): Status | undefined {
  if (waits.length === 0) return undefined;
  return waits.some(({ kind }) => kind !== "computer") ? "needsYou" : "offline";
}

/** The API's "waiting" may be for a sub-agent, so only an open wait means that a person is needed. */
export function statusOf(conversation: Conversation, waits: Wait[]): Status {
  const waiting = waitStatus(waits);
  if (waiting) return waiting;
  if (isBusy(conversation)) return "working";
  return conversation.status === "failed" ? "failed" : "idle";
}

/** The states of sub-agents, workflows and their nodes. */
export const workStatus = {
  running: "working",
  waiting: "needsYou",
  error: "failed",
  done: "done",
  stopped: "stopped",
  pending: "pending",
  skipped: "skipped",
} as const satisfies Record<string, Status>;

export const titleOf = ({ title }: { title: string }): string => title || "Untitled";

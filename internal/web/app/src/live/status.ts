import type { Conversation } from "@/api";

export type Status = "idle" | "working" | "needsYou" | "failed" | "done" | "stopped" | "pending" | "skipped";

export const isBusy = ({ status, pendingResults }: Conversation): boolean =>
  status === "working" || status === "waiting" || pendingResults > 0;

/** The API's "waiting" may be for a sub-agent, so only an open wait means that a person is needed. */
export function statusOf(conversation: Conversation, hasWait: boolean): Status {
  if (hasWait) return "needsYou";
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

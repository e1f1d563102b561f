import type { PrefixBreak, RequestLog } from "@/api";

export const nameOf = ({ conversationId, title, username }: RequestLog): string =>
  conversationId ? (title ?? "Untitled") : username ? "Outside any conversation" : "The instance's own work";

const reasons: Record<string, string> = {
  compaction: "compaction",
  clear: "a clear",
  rewind: "a rewind",
  model: "a change of model",
  mode: "a change of mode",
  tools: "a change of tools or grants",
  loaded: "loading a deferred tool",
  fallback: "a fallback model",
};

export const whyBroken = (at: PrefixBreak): string =>
  at.reasons.length > 0 ? at.reasons.map((reason) => reasons[reason] ?? reason).join(" and ") : "no recorded reason";

/** Two texts around the first character in which they differ. */
export function firstDifference(before: string, after: string) {
  let at = 0;
  while (at < before.length && before[at] === after[at]) at++;
  if (/[\uDC00-\uDFFF]/.test(before.charAt(at))) at--;
  const rest = (text: string) => text.slice(at, at + 400) + (text.length > at + 400 ? "…" : "");
  return {
    same: (at > 120 ? "…" : "") + before.slice(Math.max(0, at - 120), at),
    before: rest(before),
    after: rest(after),
  };
}

import { api, useMe } from "@/api";
import { saved } from "@/lib/saved";
import { Outbox, type Outgoing } from "./outbox";

const outboxes = new Map<string, Outbox>();

function post({ conversationId: id, clientId, text, attachments }: Outgoing) {
  return api.post("/conversations/{id}/messages", {
    path: { id },
    body: { text, clientId, attachments: attachments.map((file) => file.id) },
    signal: AbortSignal.timeout(30_000),
  });
}

function outboxOf(accountId: string): Outbox {
  const outbox = outboxes.get(accountId) ?? new Outbox(saved<Outgoing[]>(`${accountId}:outbox`, []), post);
  outboxes.set(accountId, outbox);
  return outbox;
}

/** The account's outbox, which outlives a reload. */
export const useOutbox = (): Outbox => outboxOf(useMe().id);

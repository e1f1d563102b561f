import { ApiError } from "@/api/client";
import type { Attachment } from "@/api/schema";
import { describeError } from "@/lib/format";
import { newId } from "@/lib/id";
import { backoff, pause } from "@/lib/pause";
import { createStore, type Store } from "@/lib/store";

/** A message that the conversation does not show yet. */
export interface Outgoing {
  clientId: string;
  conversationId: string;
  text: string;
  attachments: Attachment[];
  /** A try has had no answer. */
  delayed?: boolean;
  /** Why the daemon refused it. It is then kept, but not sent again unasked. */
  refusal?: string;
}

/** Sends messages in order, each under one clientId for as many tries as it takes. */
export class Outbox {
  /** Accepted a moment ago: they stay on screen until the stream has brought them. */
  readonly accepted = createStore<Outgoing[]>([]);
  private sending = false;

  constructor(
    readonly unsent: Store<Outgoing[]>,
    private readonly post: (message: Outgoing) => Promise<unknown>,
  ) {}

  add(message: Pick<Outgoing, "conversationId" | "text" | "attachments">): void {
    this.unsent.set([...this.unsent.get(), { ...message, clientId: newId() }]);
    void this.flush();
  }

  retry(clientId: string): void {
    this.change(clientId, { refusal: undefined, delayed: false });
    void this.flush();
  }

  remove(clientId: string): void {
    this.unsent.set(this.unsent.get().filter((message) => message.clientId !== clientId));
  }

  /** Drops accepted messages that the conversation has shown, so that a rewind does not bring them back. */
  settle(shown: (clientId: string) => boolean): void {
    const waiting = this.accepted.get().filter(({ clientId }) => !shown(clientId));
    if (waiting.length < this.accepted.get().length) this.accepted.set(waiting);
  }

  async flush(): Promise<void> {
    if (this.sending) return;
    this.sending = true;
    for (let failures = 0, next; (next = this.unsent.get().find(({ refusal }) => !refusal));) {
      if (await this.attempt(next)) failures = 0;
      else await pause(backoff(failures++));
    }
    this.sending = false;
  }

  /** Returns whether the daemon gave its final word. */
  private async attempt(message: Outgoing): Promise<boolean> {
    try {
      await this.post(message);
    } catch (error) {
      const later = !(error instanceof ApiError) || error.passing || error.status === 401;
      this.change(message.clientId, later ? { delayed: true } : { refusal: describeError(error) });
      return !later;
    }
    const done = { ...message, delayed: false };
    this.accepted.set([...this.accepted.get(), done]);
    setTimeout(() => this.accepted.set(this.accepted.get().filter((other) => other !== done)), 6_000);
    this.remove(message.clientId);
    return true;
  }

  private change(clientId: string, fields: Partial<Outgoing>): void {
    this.unsent.set(
      this.unsent.get().map((message) => (message.clientId === clientId ? { ...message, ...fields } : message)),
    );
  }
}

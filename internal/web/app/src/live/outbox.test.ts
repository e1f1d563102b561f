import { beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "@/api/client";
import { createStore } from "@/lib/store";
import { Outbox, type Outgoing } from "./outbox";

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubGlobal("addEventListener", vi.fn());
  vi.stubGlobal("removeEventListener", vi.fn());
});

/** An outbox whose first tries end with these errors. */
function failing(...errors: Error[]) {
  const tries: Outgoing[] = [];
  const outbox = new Outbox(createStore<Outgoing[]>([]), (message) => {
    const error = errors[tries.push(message) - 1];
    return error ? Promise.reject(error) : Promise.resolve();
  });
  const add = (text: string) => outbox.add({ conversationId: "c", text, attachments: [] });
  return { outbox, tries, add };
}

test.each([
  new ApiError(0, "unreachable", ""),
  new ApiError(503, "database_unavailable", ""),
  new ApiError(502, "no_answer", ""),
  new ApiError(401, "invalid_token", ""),
  new DOMException("", "TimeoutError"),
])("after $code a message is repeated under its clientId, before the next", async (error) => {
  const { outbox, tries, add } = failing(error, error);
  add("one");
  add("two");
  await vi.runAllTimersAsync();
  expect(tries.map(({ text }) => text)).toEqual(["one", "one", "one", "two"]);
  expect(new Set(tries.map(({ clientId }) => clientId)).size).toBe(2);
  expect(outbox.unsent.get()).toEqual([]);
});

test("a refused message is kept, holds up no other, and goes again when asked", async () => {
  const { outbox, tries, add } = failing(new ApiError(429, "inbox_full", "too many are queued"));
  add("one");
  add("two");
  await vi.runAllTimersAsync();
  expect(outbox.unsent.get()).toMatchObject([{ text: "one", refusal: "Too many are queued." }]);

  outbox.retry(tries[0]?.clientId ?? "");
  await vi.runAllTimersAsync();
  expect(tries.map(({ text }) => text)).toEqual(["one", "two", "one"]);
  expect(outbox.unsent.get()).toEqual([]);
});

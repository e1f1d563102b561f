import { expect, test } from "vitest";
import type { Conversation, Message, State } from "@/api/schema";
import { nothingYet, reduce, type LiveEvent } from "./reducer";

const message = (id: number, role: Message["role"], more: Partial<Message> = {}): Message => ({
  id: String(id),
  role,
  text: "",
  createdAt: "",
  ...more,
});
const state = (status: Conversation["status"], queued: State["queued"] = []): State => ({
  conversation: { status } as Conversation,
  waits: [],
  queued,
});
const snapshot = (...messages: Message[]): LiveEvent => ({
  event: "snapshot",
  data: { ...state("working"), messages, hasOlder: true },
});
const delta = (attempt: string, text: string): LiveEvent => ({ event: "delta", data: { attempt, text } });
const after = (...events: LiveEvent[]) => events.reduce(reduce, nothingYet);
const ids = (...events: LiveEvent[]) => after(...events).messages.map(({ id }) => id);

test("deltas extend their attempt, and another attempt replaces it", () => {
  expect(after(delta("a", "Hel"), delta("a", "lo")).draft?.text).toBe("Hello");
  expect(after(delta("a", "Hel"), delta("b", "Hi")).draft?.text).toBe("Hi");
  expect(after(delta("a", "Hel"), { event: "draft", data: { attempt: "a", text: "Hello" } }).draft?.text).toBe("Hello");
});

test.each<LiveEvent>([
  { event: "message", data: message(1, "assistant") },
  { event: "turn", data: { outcome: "stopped" } },
  { event: "retry", data: { model: "m", reason: "busy", waitMs: 1 } },
  { event: "state", data: state("idle") },
  snapshot(),
])("a $event ends the draft", (event) => {
  expect(after(delta("a", "Hel"), event).draft).toBeUndefined();
});

test("a message counts once, by its number", () => {
  const ten: LiveEvent = { event: "message", data: message(10, "user") };
  expect(ids(snapshot(message(9, "user")), ten, ten)).toEqual(["9", "10"]);
});

test("a message leaves the queue as it arrives", () => {
  const queued = [
    { inputId: "x", text: "" },
    { inputId: "y", text: "" },
  ];
  const live = after(
    { event: "state", data: state("working", queued) },
    { event: "message", data: message(1, "user", { inputId: "x" }) },
  );
  expect(live.state?.queued).toEqual([queued[1]]);
});

test("live output keeps its end, until the result comes", () => {
  const print = (text: string): LiveEvent => ({ event: "toolOutput", data: { callId: "c", text } });
  const printed = [print("x".repeat(30_000)), print("end")];
  expect(after(...printed).outputs.c).toMatch(/^x{19997}end$/);
  expect(after(...printed, { event: "message", data: message(1, "tool", { toolCallId: "c" }) }).outputs).toEqual({});
});

test("an older page joins only the messages that it was asked for", () => {
  const older: LiveEvent = { event: "older", data: { before: "5", messages: [message(4, "user")], hasOlder: false } };
  expect(ids(snapshot(message(5, "user")), older, older)).toEqual(["4", "5"]);
  expect(ids(snapshot(message(5, "user")), snapshot(), older)).toEqual([]);
});

import { expect, test } from "vitest";
import type { Message } from "@/api/schema";
import { parseDiff, proposedDiff } from "./diffLines";
import { rowsOf } from "./rows";
import { subjectOf, unmasked, withoutEscapes } from "./tools";

test("a result joins the latest call of its id, and older pages only add rows at the start", () => {
  const calling = { role: "assistant", text: "", toolCalls: [{ id: "c", name: "Read", arguments: {} }] };
  const result = { role: "tool", text: "", toolCallId: "c" };
  const messages = [calling, result, calling, result].map((message, id) => ({ ...message, id: String(id) }) as Message);
  const rows = rowsOf(messages);
  expect(rows).toMatchObject([
    { key: "0.0", result: { id: "1" } },
    { key: "2.0", result: { id: "3" } },
  ]);
  expect(rowsOf(messages.slice(1))).toEqual(rows.slice(1));
});

test("a diff is numbered by its hunks, whatever its lines begin with", () => {
  const diff =
    "--- a\n+++ b\n@@ -3,2 +3,2 @@\n same\r\n--- old\n+++ new\n@@ -20 +21 @@\n+far\n\\ No newline at end of file\n";
  expect(parseDiff(diff).map(({ kind, number, text }) => [kind, number, text])).toEqual([
    ["same", 3, "same"],
    ["removed", 4, "-- old"],
    ["added", 4, "++ new"],
    ["gap", undefined, "⋯"],
    ["added", 21, "far"],
    ["gap", undefined, "No newline at end of file"],
  ]);
  expect(proposedDiff({ old_string: "a\n", new_string: "" })).toEqual([{ kind: "removed", text: "a" }]);
});

test("a call's subject copes with any arguments", () => {
  expect(subjectOf({ file_path: "/work/a.go" }, "/work")).toBe("a.go");
  expect(subjectOf({ file_path: "/workshop/a.go" }, "/work")).toBe("/workshop/a.go");
  expect(subjectOf({ command: 7, questions: [null] }, "/work")).toBe("");
});

test("hidden characters are spelled out, and colour codes dropped", () => {
  expect(unmasked("ls \u202etxt.sh\r\n\tok")).toBe("ls \\u{202e}txt.sh\\u{d}\n\tok");
  expect(withoutEscapes("\x1b[1;32mPASS\x1b[0m")).toBe("PASS");
});

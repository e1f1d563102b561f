import { expect, test } from "vitest";
import { ago, bytes, duration, money, sentence } from "./format";

test("money tells nothing, little and unknown apart", () => {
  expect([0, 1, 5_000, 1_234_560_000, null].map(money)).toEqual(["$0.00", "<$0.01", "$0.01", "$1,234.56", "–"]);
});

test("sizes and times round into the next unit", () => {
  expect([999, 1000, 999_999].map(bytes)).toEqual(["999 B", "1 KB", "1.0 MB"]);
  expect([-5, 59_600, 3_660_000].map(duration)).toEqual(["0s", "1m 0s", "1h 1m"]);
  expect(ago("2026-01-01T00:00:00Z", Date.parse("2026-01-01T02:30:00Z"))).toBe("2h ago");
});

test("a sentence leaves a leading name as it is", () => {
  expect(sentence("the key is wrong")).toBe("The key is wrong.");
  expect(sentence("acme/sage is unknown")).toBe("acme/sage is unknown.");
  expect(sentence("baseUrl is missing.")).toBe("baseUrl is missing.");
});

import { expect, test } from "vitest";
import { ceiling, costOf, nothing } from "./figures";
import { daysOf, mostDays, periods } from "./range";

test("an unknown price is never shown as zero", () => {
  expect(costOf({ ...nothing, requests: 2 })).toBe("$0.00");
  expect(costOf({ ...nothing, requests: 2, unpriced: 2 })).toBe("Unknown");
  expect(costOf({ ...nothing, requests: 2, unpriced: 1, cost: 1_500_000 })).toBe("$1.50 + unknown");
});

test("an axis ends on a round value", () => {
  expect([2, 3, 10, 11, 81, 20_000, 4_100_000].map(ceiling)).toEqual([2, 4, 10, 20, 100, 20_000, 6_000_000]);
});

test("periods cross months and years", () => {
  expect(periods("2024-03-01")["last-month"]).toMatchObject({ from: "2024-02-01", to: "2024-02-29" });
  expect(periods("2025-01-03")["7d"]).toMatchObject({ from: "2024-12-28", to: "2025-01-03" });
  expect(daysOf({ from: "2024-02-28", to: "2024-03-01" })).toEqual(["2024-02-28", "2024-02-29", "2024-03-01"]);
  expect(daysOf({ from: "0002-01-01", to: "2024-03-01" })).toHaveLength(mostDays);
  expect(daysOf({ from: "2024-03-05", to: "2024-03-01" })).toEqual([]);
});

import { expect, test } from "vitest";
import { layOut } from "./layout";

test("a node lies below all its dependencies, on their side", () => {
  const deps = { end: ["left", "underRight"], underRight: ["right"], underLeft: ["left"], left: [], right: [] };
  expect(Object.fromEntries(layOut(Object.entries(deps).map(([id, deps]) => ({ id, deps }))))).toEqual({
    left: { row: 0, column: -0.5 },
    right: { row: 0, column: 0.5 },
    underLeft: { row: 1, column: -0.5 },
    underRight: { row: 1, column: 0.5 },
    end: { row: 2, column: 0 },
  });
});

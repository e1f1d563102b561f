import type { UsageRow } from "@/api";
import { count, money, plural } from "@/lib/format";

export const nothing: UsageRow = {
  requests: 0,
  unpriced: 0,
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  cost: 0,
};

export const tokensOf = (row: UsageRow): number => row.input + row.output + row.cacheRead + row.cacheWrite;

export const whole = (value: number): string => value.toLocaleString("en-US");

/** A cost never hides the requests that it leaves out. */
export function costOf({ cost, unpriced }: UsageRow): string {
  if (unpriced === 0) return money(cost);
  return cost === 0 ? "Unknown" : `${money(cost)} + unknown`;
}

export function total(rows: UsageRow[]): UsageRow {
  const sum = { ...nothing, turns: 0, errors: 0 };
  const names = [
    "turns",
    "errors",
    "requests",
    "unpriced",
    "input",
    "output",
    "cacheRead",
    "cacheWrite",
    "cost",
  ] as const;
  for (const row of rows) for (const name of names) sum[name] += row[name] ?? 0;
  return sum;
}

export interface Measure {
  label: string;
  of: (row: UsageRow) => number;
  text: (row: UsageRow) => string;
  tick: (value: number) => string;
  /** The least that the top of an axis can be, so that its middle is a round value too. */
  least: number;
}

export const measures = {
  cost: { label: "Cost", of: (row) => row.cost, text: costOf, tick: money, least: 20_000 },
  tokens: { label: "Tokens", of: tokensOf, text: (row) => `${whole(tokensOf(row))} tokens`, tick: count, least: 2 },
  requests: {
    label: "Requests",
    of: (row) => row.requests,
    text: (row) => plural(row.requests, "request"),
    tick: count,
    least: 2,
  },
} satisfies Record<string, Measure>;

/** The round value at the top of an axis. */
export function ceiling(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}

/** UTC days, as YYYY-MM-DD. Both count. */
export interface Range {
  from: string;
  to: string;
}

const dayMs = 86_400_000;

export const dayOf = (ms: number): string => new Date(ms).toISOString().slice(0, 10);

const shift = (day: string, days: number) => dayOf(Date.parse(day) + days * dayMs);
const firstOfMonth = (day: string) => `${day.slice(0, 8)}01`;

export function periods(today: string) {
  const lastMonth = shift(firstOfMonth(today), -1);
  return {
    month: { label: "This month", from: firstOfMonth(today), to: today },
    "last-month": { label: "Last month", from: firstOfMonth(lastMonth), to: lastMonth },
    "7d": { label: "Last 7 days", from: shift(today, -6), to: today },
    "30d": { label: "Last 30 days", from: shift(today, -29), to: today },
    "90d": { label: "Last 90 days", from: shift(today, -89), to: today },
  };
}

/** The most days that a chart draws. */
export const mostDays = 366;

/** The days of a range or, of a longer one, the latest `mostDays`. */
export function daysOf({ from, to }: Range): string[] {
  const length = Math.min(mostDays, (Date.parse(to) - Date.parse(from)) / dayMs + 1);
  return Array.from({ length }, (_, index) => shift(to, index + 1 - length));
}

export const dayName = (day: string, year?: "numeric"): string =>
  new Date(day).toLocaleDateString(undefined, { year, month: "short", day: "numeric", timeZone: "UTC" });

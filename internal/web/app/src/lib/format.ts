const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });

/** Micro-dollars. Null is an unknown price. */
export function money(micros: number | null | undefined): string {
  if (micros === null || micros === undefined) return "–";
  return micros > 0 && micros < 5_000 ? "<$0.01" : dollars.format(micros / 1e6);
}

export const count = (value: number): string => compact.format(value);

export const plural = (n: number, noun: string): string => `${n.toLocaleString("en-US")} ${noun}${n === 1 ? "" : "s"}`;

export function bytes(size: number): string {
  if (size < 1000) return `${size} B`;
  if (size < 999_500) return `${Math.round(size / 1e3)} KB`;
  return size < 999_950_000 ? `${(size / 1e6).toFixed(1)} MB` : `${(size / 1e9).toFixed(1)} GB`;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export const date = (time: string): string => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });

export const dateTime = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function ago(time: string, now = Date.now()): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h ago`;
  return minutes < 7 * 24 * 60 ? `${Math.floor(minutes / (24 * 60))}d ago` : date(time);
}

/** The daemon words causes as clauses. This makes one a sentence. */
export function sentence(text: string): string {
  const capital = text.replace(/^[a-z](?=[a-z'-]*(\s|$))/, (letter) => letter.toUpperCase());
  return /[.!?]$/.test(capital) ? capital : `${capital}.`;
}

export const describeError = (error: unknown): string =>
  sentence(error instanceof Error ? error.message : String(error));

export interface DiffLine {
  kind: "added" | "removed" | "same" | "gap";
  text: string;
  /** In the new file or, for a removed line, the old one. */
  number?: number;
}

/** Reads a unified diff of one file. It may be cut short, and end with a note that says so. */
export function parseDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let at: { before: number; after: number } | undefined;
  for (const line of diff.replace(/\r?\n$/, "").split(/\r?\n/)) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (hunk) {
      if (at) lines.push({ kind: "gap", text: "⋯" });
      at = { before: Number(hunk[1]), after: Number(hunk[2]) };
    } else if (!at) {
      if (!/^(---|\+\+\+) /.test(line)) lines.push({ kind: "gap", text: line });
    } else if (line.startsWith("+")) lines.push({ kind: "added", text, number: at.after++ });
    else if (line.startsWith("-")) lines.push({ kind: "removed", text, number: at.before++ });
    else if (line.startsWith(" ")) {
      at.before++;
      lines.push({ kind: "same", text, number: at.after++ });
    } else lines.push({ kind: "gap", text: line.replace(/^\\ /, "") });
  }
  return lines;
}

/** What the arguments of a Write or an Edit would change, for when the daemon has no diff. */
export function proposedDiff(args: Record<string, unknown>): DiffLine[] {
  const linesOf = (kind: DiffLine["kind"], text: unknown) =>
    typeof text === "string" && text !== ""
      ? text
          .replace(/\r?\n$/, "")
          .split(/\r?\n/)
          .map((line) => ({ kind, text: line }))
      : [];
  return [...linesOf("removed", args.old_string), ...linesOf("added", args.new_string ?? args.content)];
}

import { useState } from "react";
import { plural } from "@/lib/format";
import { Button } from "@/ui";
import styles from "./Diff.module.css";
import type { DiffLine } from "./diffLines";
import { unmasked } from "./tools";

const shownAtFirst = 200;
const looks = {
  added: { Text: "ins", sign: "+" },
  removed: { Text: "del", sign: "−" },
  same: { Text: "span", sign: "" },
  gap: { Text: "span", sign: "" },
} as const;

export function Diff({ lines }: { lines: DiffLine[] }) {
  const [all, setAll] = useState(false);
  const shown = all ? lines : lines.slice(0, shownAtFirst);
  return (
    <div role="group" aria-label="Changes" tabIndex={0} className={styles.diff}>
      {shown.map(({ kind, text, number }, index) => {
        const { Text, sign } = looks[kind];
        return (
          <div key={index} data-kind={kind} className={styles.line}>
            <span className={styles.number}>{number}</span>
            <span className={styles.sign}>{sign}</span>
            <Text>{unmasked(text)}</Text>
          </div>
        );
      })}
      {shown.length < lines.length && (
        <Button small variant="ghost" onClick={() => setAll(true)}>
          Show {plural(lines.length - shown.length, "more line")}
        </Button>
      )}
    </div>
  );
}

export function DiffSize({ lines }: { lines: DiffLine[] }) {
  const count = (kind: DiffLine["kind"]) => lines.filter((line) => line.kind === kind).length;
  return (
    <span className={styles.size}>
      <span data-tone="success">+{count("added")}</span> <span data-tone="danger">−{count("removed")}</span>
    </span>
  );
}

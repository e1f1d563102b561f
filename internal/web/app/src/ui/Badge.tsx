import type { ReactNode } from "react";
import styles from "./Badge.module.css";

export type Tone = "neutral" | "success" | "warning" | "danger" | "info";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span data-tone={tone} className={styles.badge}>
      {children}
    </span>
  );
}

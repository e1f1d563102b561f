import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { describeError } from "@/lib/format";
import type { Tone } from "./Badge";
import { Button } from "./Button";
import styles from "./Notice.module.css";

const icons = { neutral: Info, info: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

export function Notice({ tone = "info", action, children }: { tone?: Tone; action?: ReactNode; children: ReactNode }) {
  const Icon = icons[tone];
  return (
    <div role={tone === "danger" ? "alert" : "status"} data-tone={tone} className={styles.notice}>
      <Icon aria-hidden />
      <div className={styles.text}>{children}</div>
      {action}
    </div>
  );
}

/** The daemon's words, which set commands and names in backticks. */
export function Words({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

/** The one way to show an error. It renders nothing without one. */
export function ErrorNotice({ error, retry }: { error: unknown; retry?: () => unknown }) {
  if (!error) return null;
  const action = retry && (
    <Button small onClick={() => retry()}>
      Try again
    </Button>
  );
  return (
    <Notice tone="danger" action={action}>
      <Words text={describeError(error)} />
    </Notice>
  );
}

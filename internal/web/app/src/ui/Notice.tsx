import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { describeError } from "@/lib/format";
import type { Tone } from "./Badge";
import { Button } from "./Button";
import styles from "./Notice.module.css";

const icons = { neutral: Info, info: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  action?: ReactNode;
  /** Scrolls to it when it appears, as the answer to a long form may be out of sight. */
  reveal?: boolean;
  children: ReactNode;
}

function scrollTo(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

export function Notice({ tone = "info", action, reveal, children }: NoticeProps) {
  const Icon = icons[tone];
  return (
    <div
      ref={reveal ? scrollTo : undefined}
      role={tone === "danger" ? "alert" : "status"}
      data-tone={tone}
      className={styles.notice}
    >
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
export function ErrorNotice({ error, retry, reveal }: { error: unknown; retry?: () => unknown; reveal?: boolean }) {
  if (!error) return null;
  const action = retry && (
    <Button small onClick={() => retry()}>
      Try again
    </Button>
  );
  return (
    <Notice tone="danger" action={action} reveal={reveal}>
      <Words text={describeError(error)} />
    </Notice>
  );
}

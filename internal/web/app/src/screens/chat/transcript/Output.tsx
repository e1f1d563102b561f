import { useLayoutEffect, useRef } from "react";
import styles from "./Output.module.css";
import { withoutEscapes } from "./tools";

/** Plain text in a box that scrolls. A live one stays at its end. */
export function Output({ label, text, live }: { label: string; text: string; live?: boolean }) {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (live) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [live, text]);
  return (
    <pre ref={box} role="group" aria-label={label} tabIndex={0} className={styles.output}>
      {withoutEscapes(text).trimEnd()}
    </pre>
  );
}

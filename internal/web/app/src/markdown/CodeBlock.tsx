import { useEffect, useMemo, type ReactNode } from "react";
import { createStore, useStore } from "@/lib/store";
import { CopyButton } from "@/ui";
import styles from "./CodeBlock.module.css";

const highlighter = createStore<((code: string, language: string) => ReactNode) | undefined>(undefined);

function loadHighlighter() {
  import("./highlight").then(
    ({ highlight }) => highlighter.set(highlight),
    () => "plain code reads well enough",
  );
}

export function CodeBlock({ code, language }: { code: string; language?: string }) {
  const highlight = useStore(highlighter);
  useEffect(() => {
    if (language && !highlight) loadHighlighter();
  }, [language, highlight]);
  const shown = useMemo(() => (language && highlight ? highlight(code, language) : code), [code, language, highlight]);
  return (
    <div className={styles.block}>
      <div className={styles.bar}>
        <span className="truncate">{language}</span>
        <CopyButton text={code} label="Copy code" />
      </div>
      <pre role="group" aria-label="Code" tabIndex={0}>
        <code>{shown}</code>
      </pre>
    </div>
  );
}

import { ChevronRight } from "lucide-react";
import { createContext, use, useState, type ReactNode } from "react";
import styles from "./Fold.module.css";

/** What the reader has opened or closed. Rows out of sight are unmounted, and would forget. */
export const Folds = createContext(new Map<string, boolean>());

interface Props {
  id: string;
  summary: ReactNode;
  /** Holds until the reader chooses. */
  open?: boolean;
  children: ReactNode;
}

export function Fold({ id, summary, open: byDefault = false, children }: Props) {
  const folds = use(Folds);
  const [chosen, setChosen] = useState(folds.get(id));
  const open = chosen ?? byDefault;
  function toggle() {
    folds.set(id, !open);
    setChosen(!open);
  }
  return (
    <div>
      <button type="button" aria-expanded={open} className={styles.summary} onClick={toggle}>
        {summary}
        <ChevronRight aria-hidden className={styles.chevron} />
      </button>
      {open && <div className={styles.body}>{children}</div>}
    </div>
  );
}

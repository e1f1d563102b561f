import { ChevronRight, type LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import styles from "./Cards.module.css";

interface Props {
  label: string;
  icon: LucideIcon;
  title: string;
  /** Follows the title, and stays when that is cut. */
  aside?: ReactNode;
  actions?: ReactNode;
  /** Shows also while it is closed. */
  note?: string;
  children: ReactNode;
}

/** One line above the composer, which opens. */
export function Strip({ label, icon: Icon, title, aside, actions, note, children }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <section aria-label={label} className={styles.strip}>
      <header>
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          <Icon aria-hidden />
          <span className="truncate">{title}</span>
          {aside}
          <ChevronRight aria-hidden className={styles.chevron} />
        </button>
        {actions}
      </header>
      {note && !open && <p className={styles.note}>{note}</p>}
      {open && (
        <div role="group" aria-label={`${label}: details`} tabIndex={0} className={styles.body}>
          {children}
        </div>
      )}
    </section>
  );
}

import type { ReactNode } from "react";
import { CopyButton } from "./CopyButton";
import styles from "./Facts.module.css";
import { Row } from "./Page";

/** Headline figures. Its children are Stats. */
export function Stats({ children }: { children: ReactNode }) {
  return <dl className={styles.stats}>{children}</dl>;
}

export function Stat({ label, note, children }: { label: string; note?: ReactNode; children: ReactNode }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd className={styles.figure}>{children}</dd>
      {note && <dd className={styles.note}>{note}</dd>}
    </div>
  );
}

/** Values by their names. One that is undefined is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className={styles.facts}>
      {Object.entries(facts)
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

interface ItemProps {
  title: ReactNode;
  badges?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A name above a line about it, for a card or a table's first column. */
export function Item({ title, badges, actions, children }: ItemProps) {
  return (
    <div className={styles.item}>
      <div>
        <div className={styles.name}>
          <span>{title}</span>
          {badges}
        </div>
        {children && <div className={styles.note}>{children}</div>}
      </div>
      {actions && <Row>{actions}</Row>}
    </div>
  );
}

/** Text to copy, such as a command or a token. */
export function Snippet({ label, text }: { label: string; text: string }) {
  return (
    <div role="group" aria-label={label} className={styles.snippet}>
      <code>{text}</code>
      <CopyButton text={text} label={`Copy ${label.toLowerCase()}`} />
    </div>
  );
}

import { useId, type ReactNode } from "react";
import { useTitle } from "@/lib/title";
import styles from "./Page.module.css";

interface Headed {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A screen: a title above a column that scrolls. */
export function Page({ title, description, actions, children }: Headed) {
  useTitle(title);
  return (
    <div data-page className={styles.page}>
      <div className={styles.column}>
        <header className={styles.heading}>
          <div>
            <h1>{title}</h1>
            {description && <p>{description}</p>}
          </div>
          {actions && <Row>{actions}</Row>}
        </header>
        {children}
      </div>
    </div>
  );
}

export function Section({ title, description, actions, children }: Headed) {
  const id = useId();
  return (
    <section aria-labelledby={id} className={styles.section}>
      <div className={styles.heading}>
        <div>
          <h2 id={id}>{title}</h2>
          {description && <p>{description}</p>}
        </div>
        {actions && <Row>{actions}</Row>}
      </div>
      {children}
    </section>
  );
}

export function Card({ children }: { children: ReactNode }) {
  return <div className={styles.card}>{children}</div>;
}

/** Children one under another. */
export function Stack({ children }: { children: ReactNode }) {
  return <div className={styles.stack}>{children}</div>;
}

/** Children side by side, wrapping. */
export function Row({ children }: { children: ReactNode }) {
  return <div className={styles.row}>{children}</div>;
}

/** Equal columns, as many as fit. */
export function Columns({ children }: { children: ReactNode }) {
  return <div className={styles.columns}>{children}</div>;
}

import type { ReactNode } from "react";
import { useTitle } from "@/lib/title";
import { Logo } from "./Logo";
import styles from "./Solo.module.css";

interface SoloProps {
  title: string;
  description?: ReactNode;
  /** Shown between the logo and the title. */
  above?: ReactNode;
  children: ReactNode;
}

/** A screen outside the shell, with one thing to do. */
export function Solo({ title, description, above, children }: SoloProps) {
  useTitle(title);
  return (
    <main className={styles.solo}>
      <header>
        <Logo size={44} />
        {above}
        <h1>{title}</h1>
        {description && <p className="muted">{description}</p>}
      </header>
      {children}
    </main>
  );
}

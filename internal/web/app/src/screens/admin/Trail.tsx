import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import styles from "./Admin.module.css";

/** Heads the page of one thing, with the way back to its list. */
export function Trail({
  list,
  href,
  title,
  children,
}: {
  list: string;
  href: string;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className={styles.trail}>
      <Link href={href}>{list}</Link>
      <ChevronRight aria-hidden />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

import { useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import styles from "./Tabs.module.css";

/** Tabs are links, so that each has an address. The one that matches most of it is current. */
export function Tabs({ label, tabs }: { label: string; tabs: { href: string; label: string }[] }) {
  const [location] = useLocation();
  const list = useRef<HTMLElement>(null);
  const current = tabs
    .map((tab) => tab.href)
    .filter((href) => `${location}/`.startsWith(`${href}/`))
    .sort()
    .at(-1);
  useEffect(() => {
    const tab = list.current?.querySelector<HTMLElement>("[aria-current]");
    if (!list.current || !tab) return;
    // Also called at once, and scrolls only sideways.
    const observer = new ResizeObserver(() =>
      list.current?.scrollTo({ left: tab.offsetLeft - (list.current.clientWidth - tab.offsetWidth) / 2 }),
    );
    observer.observe(list.current);
    return () => observer.disconnect();
  }, [current]);
  return (
    <nav ref={list} aria-label={label} className={styles.tabs}>
      {tabs.map((tab) => (
        <Link key={tab.href} href={tab.href} aria-current={tab.href === current ? "page" : undefined}>
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}

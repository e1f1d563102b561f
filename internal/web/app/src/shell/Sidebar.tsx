import { ChartColumn, House, Settings, type LucideIcon } from "lucide-react";
import { Link, useRoute } from "wouter";
import { useMe } from "@/api";
import { Logo } from "@/ui";
import { AccountMenu } from "./AccountMenu";
import styles from "./Sidebar.module.css";

export function Sidebar() {
  const me = useMe();
  return (
    <nav aria-label="Main" className={styles.sidebar}>
      <div className={styles.brand}>
        <Logo size={24} />
        Elowen
      </div>
      <Place href="/" icon={House} label="Home" />
      <div className={styles.list} />
      <Place href="/usage" icon={ChartColumn} label="Usage" />
      {me.admin && <Place href="/admin" icon={Settings} label="Administration" />}
      <AccountMenu />
    </nav>
  );
}

function Place({ href, icon: Icon, label }: { href: string; icon: LucideIcon; label: string }) {
  const [current] = useRoute(href === "/" ? href : `${href}/*?`);
  return (
    <Link href={href} className={styles.item} aria-current={current ? "page" : undefined}>
      <Icon aria-hidden />
      {label}
    </Link>
  );
}

import type { LucideIcon } from "lucide-react";
import { Link, useRoute } from "wouter";
import { Badge } from "@/ui";
import styles from "./Sidebar.module.css";

interface Props {
  href: string;
  label: string;
  icon: LucideIcon;
  /** A plugin's own image, in place of the icon. */
  svg?: string;
  /** How much is new there. */
  badge?: number;
}

export function Place({ href, label, icon: Icon, svg, badge }: Props) {
  const [current] = useRoute(href === "/" ? href : `${href}/*?`);
  // As a mask, an image takes the text's colour and can run nothing.
  const mask = svg && `url("data:image/svg+xml,${encodeURIComponent(svg)}") center / contain no-repeat`;
  return (
    <Link href={href} className={styles.item} aria-current={current ? "page" : undefined}>
      <Icon aria-hidden style={mask ? { mask, background: "currentColor", stroke: "none" } : undefined} />
      {label}
      {!!badge && (
        <span className={styles.count}>
          <Badge tone="info">{badge}</Badge>
        </span>
      )}
    </Link>
  );
}

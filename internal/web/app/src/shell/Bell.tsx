import { Bell as Icon } from "lucide-react";
import { Link, useRoute } from "wouter";
import { useGet } from "@/api";
import { tones } from "@/screens/alerts/tones";
import { Badge } from "@/ui";
import styles from "./Sidebar.module.css";

/** Counts the alerts, in the colour of the worst. */
export function Bell() {
  const alerts = useGet("/alerts").data?.items ?? [];
  const [current] = useRoute("/alerts");
  const [worst] = alerts;
  return (
    <Link
      href="/alerts"
      title="Alerts"
      aria-label={worst ? `Alerts: ${alerts.length}` : "Alerts"}
      aria-current={current ? "page" : undefined}
      className={`${styles.item} ${styles.bell}`}
    >
      {worst && <Badge tone={tones[worst.severity]}>{alerts.length}</Badge>}
      <Icon aria-hidden />
    </Link>
  );
}

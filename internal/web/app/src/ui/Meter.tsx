import styles from "./Meter.module.css";

/** How much of a limit is used. It warns from 80%. */
export function Meter({ label, value, max }: { label: string; value: number; max: number }) {
  const percent = max > 0 ? Math.min(100, Math.round((value / max) * 100)) : 100;
  const tone = percent >= 95 ? "danger" : percent >= 80 ? "warning" : "success";
  return (
    <span role="meter" aria-label={label} aria-valuenow={percent} data-tone={tone} className={styles.meter}>
      <span style={{ width: `${percent}%` }} />
    </span>
  );
}

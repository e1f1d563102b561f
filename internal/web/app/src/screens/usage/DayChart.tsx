import { useState } from "react";
import type { UsageRow } from "@/api";
import { ceiling, measures, nothing, type Measure } from "./figures";
import { dayName, daysOf, type Range } from "./range";
import styles from "./Usage.module.css";

/** A bar for each day. It is a picture: the table of days has the same numbers. */
export function DayChart({ rows, range, measure }: { rows: UsageRow[]; range: Range; measure: Measure }) {
  const [pointed, setPointed] = useState<string>();
  const byDay = new Map(rows.map((row) => [row.day, row]));
  const days = daysOf(range).map((day) => ({ ...nothing, ...byDay.get(day), day }));
  const peak = days.toSorted((a, b) => measure.of(b) - measure.of(a) || b.requests - a.requests)[0];
  if (!peak) return null;

  const top = ceiling(Math.max(measure.of(peak), measure.least));
  const slot = 100 / days.length;
  const width = Math.min(slot * 0.7, 6);
  const named = Math.ceil(days.length / 5);
  const shown = days.find(({ day }) => day === pointed);
  const unknown = (row: UsageRow) => measure === measures.cost && row.unpriced > 0;
  return (
    <figure className={styles.chart}>
      <figcaption>
        <span>
          {shown ? dayName(shown.day) : `Highest: ${dayName(peak.day)}`} <strong>{measure.text(shown ?? peak)}</strong>
        </span>
        {days.some(unknown) && <span className={styles.legend}>Also has requests of unknown price</span>}
      </figcaption>
      <svg role="img" aria-label={`${measure.label} by day`} onPointerLeave={() => setPointed(undefined)}>
        {[0, 50, 100].map((y) => (
          <g key={y}>
            <line x2="100%" y1={`${y}%`} y2={`${y}%`} />
            <text x={-8} y={`${y}%`} dy="0.35em" textAnchor="end">
              {measure.tick(top * (1 - y / 100))}
            </text>
          </g>
        ))}
        {days.map((row, index) => {
          const middle = (index + 0.5) * slot;
          const height = measure.of(row) && Math.max(1, (measure.of(row) / top) * 100);
          return (
            <g key={row.day} className={styles.day} onPointerEnter={() => setPointed(row.day)}>
              <rect className={styles.slot} x={`${index * slot}%`} width={`${slot}%`} height="100%" />
              <rect
                className={styles.bar}
                x={`${middle - width / 2}%`}
                y={`${100 - height}%`}
                width={`${width}%`}
                height={`${height}%`}
                rx={2}
              />
              {unknown(row) && <circle cx={`${middle}%`} cy={`${100 - height}%`} r={3} transform="translate(0 -8)" />}
              {index % named === Math.floor((named - 1) / 2) && (
                <text x={`${middle}%`} y="100%" dy={18} textAnchor="middle">
                  {dayName(row.day)}
                </text>
              )}
            </g>
          );
        })}
      </svg>
    </figure>
  );
}

import { Link } from "wouter";
import { useGet, useMe } from "@/api";
import { count, money } from "@/lib/format";
import { useNow } from "@/lib/now";
import { Meter } from "@/ui";
import styles from "./Home.module.css";

export function Spend() {
  const { id, spend, monthlyCap } = useMe();
  const today = new Date(useNow(60_000)).toISOString().slice(0, 10);
  const days = useGet("/usage", { query: { groupBy: ["day"], accountId: id } }).data?.items;
  const tokens = days?.reduce((sum, day) => sum + day.input + day.output + day.cacheRead + day.cacheWrite, 0);
  return (
    <section aria-label="Spend" className={styles.spend}>
      <Link href="/usage">
        Today (UTC) <strong>{money(days && (days.find(({ day }) => day === today)?.cost ?? 0))}</strong>
      </Link>
      <Link href="/usage">
        This month <strong>{money(spend)}</strong>
        {monthlyCap !== null && (
          <>
            <Meter label="Monthly cap used" value={spend} max={monthlyCap} /> of {money(monthlyCap)}
          </>
        )}
      </Link>
      <Link href="/usage">
        Tokens <strong>{tokens === undefined ? "–" : count(tokens)}</strong>
      </Link>
    </section>
  );
}

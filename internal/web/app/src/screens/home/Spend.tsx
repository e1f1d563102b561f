import { Link } from "wouter";
import { useGet, useMe } from "@/api";
import { count, money } from "@/lib/format";
import { useNow } from "@/lib/now";
import { nothing, tokensOf, total } from "@/screens/usage/figures";
import { Meter } from "@/ui";
import styles from "./Home.module.css";

/** A model without a price is not free. */
function Cost({ cost, unpriced }: { cost: number; unpriced: number }) {
  if (unpriced > 0 && cost === 0) return <strong>Unknown</strong>;
  return (
    <>
      <strong>{money(cost)}</strong>
      {unpriced > 0 && " + unknown"}
    </>
  );
}

export function Spend() {
  const { id, spend, monthlyCap } = useMe();
  const today = new Date(useNow(60_000)).toISOString().slice(0, 10);
  const days = useGet("/usage", { query: { groupBy: ["day"], accountId: id } }).data?.items;
  const month = total(days ?? []);
  return (
    <section aria-label="Spend" className={styles.spend}>
      <Link href="/usage">
        Today (UTC) {days ? <Cost {...(days.find(({ day }) => day === today) ?? nothing)} /> : <strong>–</strong>}
      </Link>
      <Link href="/usage">
        This month <Cost cost={spend} unpriced={month.unpriced} />
        {monthlyCap !== null && (
          <>
            <Meter label="Monthly cap used" value={spend} max={monthlyCap} /> of {money(monthlyCap)}
          </>
        )}
      </Link>
      <Link href="/usage">
        Tokens <strong>{days ? count(tokensOf(month)) : "–"}</strong>
      </Link>
    </section>
  );
}

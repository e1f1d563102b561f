import { useSearchParams } from "wouter";
import { useGet, useMe } from "@/api";
import { useNow } from "@/lib/now";
import { Field, Input, Select } from "@/ui";
import { measures } from "./figures";
import { dayOf, periods } from "./range";
import styles from "./Usage.module.css";

const keyOf = <T extends object>(table: T, key: string | null) =>
  key && Object.hasOwn(table, key) ? (key as keyof T) : undefined;

/** What the report is of. All of it is in the address. */
export function useFilters() {
  const [search, setSearch] = useSearchParams();
  const named = periods(dayOf(useNow(60_000)));
  const period = search.has("from") ? undefined : (keyOf(named, search.get("period")) ?? "month");
  const { from, to } = period
    ? named[period]
    : { from: search.get("from") ?? "", to: search.get("to") ?? named.month.to };
  function change(changes: Record<string, string>) {
    const entries = Object.entries({ ...Object.fromEntries(search), ...changes }).filter(([, value]) => value);
    setSearch(new URLSearchParams(entries), { replace: true });
  }
  const measure = keyOf(measures, search.get("show")) ?? "cost";
  return { named, period, measure, change, query: { from, to, accountId: search.get("account") ?? "" } };
}

const options = (table: Record<string, { label: string }>) =>
  Object.entries(table).map(([value, { label }]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));

export function Filters({ filters }: { filters: ReturnType<typeof useFilters> }) {
  const { named, period, measure, change, query } = filters;
  const { from, to } = query;
  const { admin } = useMe();
  const users = useGet("/users", { query: { limit: 1000 } }, { enabled: admin }).data?.items;
  const choose = (value: string) => change(value ? { period: value, from: "", to: "" } : { period: "", from, to });
  return (
    <div className={styles.filters}>
      <Field label="Period">
        <Select value={period ?? ""} onChange={({ target }) => choose(target.value)}>
          {options(named)}
          <option value="">Choose days</option>
        </Select>
      </Field>
      {!period &&
        (["from", "to"] as const).map((end) => (
          <Field key={end} label={end === "from" ? "From" : "To"}>
            {/* Not controlled: a day is empty while it is half typed. */}
            <Input
              type="date"
              defaultValue={query[end]}
              onChange={({ target }) => target.value && change({ [end]: target.value })}
            />
          </Field>
        ))}
      {admin && (
        <Field label="Account">
          <Select value={query.accountId} onChange={({ target }) => change({ account: target.value })}>
            <option value="">Everyone</option>
            {users?.map(({ id, username }) => (
              <option key={id} value={id}>
                {username}
              </option>
            ))}
          </Select>
        </Field>
      )}
      <Field label="Bars show">
        <Select value={measure} onChange={({ target }) => change({ show: target.value })}>
          {options(measures)}
        </Select>
      </Field>
    </div>
  );
}

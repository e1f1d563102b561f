import { Link } from "wouter";
import { useGet, useMe } from "@/api";
import { money } from "@/lib/format";
import { Item, Meter, Section, Table, type Column } from "@/ui";
import styles from "./Usage.module.css";

interface Spender {
  spend: number;
  monthlyCap: number | null;
}

/** This month's spend, against the cap if there is one. */
export function Spent({ of: { spend, monthlyCap } }: { of: Spender }) {
  if (monthlyCap === null) return money(spend);
  return (
    <span className={styles.cap}>
      {money(spend)} of {money(monthlyCap)}
      <Meter label="Monthly cap used" value={spend} max={monthlyCap} />
    </span>
  );
}

type Capped = Spender & { name: string; kind: string; href?: string };

const columns: Column<Capped>[] = [
  {
    header: "Cap of",
    cell: ({ name, kind, href }) => <Item title={href ? <Link href={href}>{name}</Link> : name}>{kind}</Item>,
  },
  { header: "This month", cell: (row) => <Spent of={row} /> },
  { header: "Left", kind: "number", minor: true, cell: (row) => money(Math.max(0, (row.monthlyCap ?? 0) - row.spend)) },
];

/** Your own cap or, for an administrator, those of all accounts and keys. */
export function Caps() {
  const me = useMe();
  const users = useGet("/users", { query: { limit: 1000 } }, { enabled: me.admin }).data?.items ?? [me];
  const providers = useGet("/providers", {}, { enabled: me.admin }).data?.items ?? [];
  const rows: Capped[] = [
    ...users.map((user) => ({
      ...user,
      name: user.username,
      kind: "Account",
      href: me.admin ? `/admin/users/${user.id}` : undefined,
    })),
    ...providers.flatMap(({ name, accounts }) =>
      accounts.map((key) => ({
        ...key,
        name: `${name}: ${key.label}`,
        kind: "Provider key",
        href: "/admin/providers",
      })),
    ),
  ].filter(({ monthlyCap }) => monthlyCap !== null);
  const none = me.admin
    ? "No account or provider key has a cap. Set one under Administration."
    : "Your account has no cap.";
  return (
    <Section
      title="Monthly caps"
      description={rows.length > 0 ? "Each starts again on the first of the month, in UTC." : none}
    >
      {rows.length > 0 && <Table label="Caps" columns={columns} rows={rows} rowKey={(row) => row.kind + row.name} />}
    </Section>
  );
}

import { ChartColumn, Download, Table2 } from "lucide-react";
import { useState } from "react";
import { urlOf, useGet, useMe, type UsageRow } from "@/api";
import { count, money, plural } from "@/lib/format";
import { Button, Card, Empty, LinkButton, Loaded, Page, Section, Stat, Stats } from "@/ui";
import { Breakdown, type Group } from "./Breakdown";
import { Caps } from "./Caps";
import { DayChart } from "./DayChart";
import { costOf, measures, tokensOf, total, whole, type Measure } from "./figures";
import { Filters, useFilters } from "./Filters";
import type { Range } from "./range";

interface Report {
  query: Range & { accountId: string };
  measure: Measure;
}

const useReport = (by: Group, query: Report["query"]) =>
  useGet("/usage", { query: { ...query, groupBy: [by] } }, { keep: true });

export default function Usage() {
  const { admin } = useMe();
  const filters = useFilters();
  const { query } = filters;
  const report = { query, measure: measures[filters.measure] };
  const days = useReport("day", query);
  const csv = urlOf("/usage.csv", { query: { ...query, groupBy: ["day", "model", "account", "origin"] } });
  return (
    <Page
      title="Usage"
      description="What model requests have cost. Days are in UTC."
      actions={
        <LinkButton download icon={Download} href={csv}>
          Download CSV
        </LinkButton>
      }
    >
      <Filters filters={filters} />
      <Loaded query={{ ...days, data: days.data?.items }} empty={unused}>
        {(rows) => (
          <>
            <Totals sum={total(rows)} />
            <Days rows={rows} {...report} />
            <Grouped by="model" {...report} />
            {admin && !query.accountId && <Grouped by="account" {...report} />}
            <Grouped by="origin" {...report} />
          </>
        )}
      </Loaded>
      <Caps />
    </Page>
  );
}

const unused = (
  <Card>
    <Empty icon={ChartColumn} title="No usage in this period">
      Each model request is counted here as soon as it ends.
    </Empty>
  </Card>
);

function Totals({ sum }: { sum: UsageRow }) {
  return (
    <Stats>
      <Stat label="Cost" note={sum.unpriced > 0 && `${plural(sum.unpriced, "request")} of unknown price`}>
        {sum.cost > 0 ? money(sum.cost) : costOf(sum)}
      </Stat>
      <Stat label="Tokens" note={`${count(sum.cacheRead)} read from cache`}>
        {count(tokensOf(sum))}
      </Stat>
      <Stat label="Requests">{whole(sum.requests)}</Stat>
      <Stat label="Turns" note={!!sum.errors && `${whole(sum.errors)} failed`}>
        {whole(sum.turns ?? 0)}
      </Stat>
    </Stats>
  );
}

function Days({ rows, query, measure }: Report & { rows: UsageRow[] }) {
  const [table, setTable] = useState(false);
  const toggle = (
    <Button small variant="ghost" icon={table ? ChartColumn : Table2} onClick={() => setTable(!table)}>
      {table ? "Show as chart" : "Show as table"}
    </Button>
  );
  return (
    <Section title="By day" actions={toggle}>
      {table ? (
        <Breakdown by="day" rows={rows} measure={measure} />
      ) : (
        <Card>
          <DayChart rows={rows} range={query} measure={measure} />
        </Card>
      )}
    </Section>
  );
}

function Grouped({ by, query, measure }: Report & { by: Group }) {
  return (
    <Section title={`By ${by}`}>
      <Loaded query={useReport(by, query)}>
        {({ items }) => <Breakdown by={by} rows={items} measure={measure} />}
      </Loaded>
    </Section>
  );
}

import { Download } from "lucide-react";
import { useState } from "react";
import { hasCode, urlOf, useGet, useList, type LoggedRequest, type RequestSegment } from "@/api";
import { bytes, count, dateTime, money } from "@/lib/format";
import { Badge, Card, Columns, ErrorNotice, Facts, LinkButton, Loaded, Notice, Section } from "@/ui";
import { Trail } from "../Trail";
import { useLogName } from "./LogPage";
import styles from "./Requests.module.css";
import { firstDifference, whyBroken } from "./words";

interface Named {
  log: string;
  number: number;
}

export function RequestPage(path: Named) {
  const address = urlOf("/requests/{log}/{number}/body", { path: { ...path } });
  return (
    <>
      <Trail list={useLogName(path.log)} href={`/admin/requests/${path.log}`} title={`Request ${path.number}`}>
        <LinkButton small icon={Download} href={address} download>
          Exact bytes
        </LinkButton>
      </Trail>
      <Loaded query={useGet("/requests/{log}/{number}", { path })}>
        {(request) => <Details path={path} request={request} />}
      </Loaded>
    </>
  );
}

function Details({ path, request }: { path: Named; request: LoggedRequest }) {
  const { usage, shared, break: broke } = request;
  const segments = useList("/requests/{log}/{number}/segments", { path });
  return (
    <>
      <Card>
        <Facts
          facts={{
            Model: request.model,
            Purpose: request.purpose + (request.failed ? " (failed)" : ""),
            Ended: dateTime(request.at),
            Size: bytes(request.bytes),
            Shared: `${shared} of ${request.segments} segments`,
            Tokens: usage && `${count(usage.input + usage.cacheWrite)} new, ${count(usage.cacheRead)} cached`,
            Cost: usage && money(usage.cost),
          }}
        />
      </Card>
      {broke && (
        <Section title="Where the prefix broke">
          <Notice tone="warning">
            It stops sharing the request before at {broke.segment}: {whyBroken(broke)}.
          </Notice>
          <Difference path={path} index={shared} />
        </Section>
      )}
      <Section
        title="Segments"
        description="Without cache markers and closing brackets, which are added as it is sent."
      >
        <Loaded query={segments}>
          {(rows) => (
            <div className={styles.segments}>
              {rows.map((row) => (
                <Segment key={row.index} segment={row} added={row.index >= shared} />
              ))}
            </div>
          )}
        </Loaded>
      </Section>
    </>
  );
}

function Segment({ segment: { name, text }, added }: { segment: RequestSegment; added: boolean }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <strong>{name}</strong>
        {added && <Badge tone="info">New</Badge>}
        <code className="truncate">{text.slice(0, 200)}</code>
      </summary>
      {open && <pre className={styles.text}>{text}</pre>}
    </details>
  );
}

function Difference({ path, index }: { path: Named; index: number }) {
  const query = { from: index, maxBytes: 1 };
  const before = useGet("/requests/{log}/{number}/segments", { path: { ...path, number: path.number - 1 }, query });
  const after = useGet("/requests/{log}/{number}/segments", { path, query });
  if (hasCode(before.error, "request_not_found")) return <p className="muted">The request before has expired.</p>;
  if (!before.data || !after.data) return <ErrorNotice error={before.error ?? after.error} />;
  const parts = firstDifference(before.data.items[0]?.text ?? "", after.data.items[0]?.text ?? "");
  return (
    <Columns>
      {Object.entries({ "The request before": parts.before, "This request": parts.after }).map(([title, rest]) => (
        <Card key={title}>
          <h3>{title}</h3>
          <pre className={styles.text}>
            {parts.same}
            <mark>{rest || "(ends here)"}</mark>
          </pre>
        </Card>
      ))}
    </Columns>
  );
}

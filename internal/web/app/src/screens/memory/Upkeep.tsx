import { useEffect } from "react";
import { api, refreshSoon, useAction, useGet, type MemoryJob } from "@/api";
import { ago, sentence } from "@/lib/format";
import { Button, Card, Item, Loaded, Notice, Section } from "@/ui";
import styles from "./Memory.module.css";
import { refresh } from "./vocabulary";

const jobs: { kind: MemoryJob["kind"]; title: string; about: string }[] = [
  {
    kind: "recategorize",
    title: "Recategorize",
    about: "A model files your personal memories under your categories. It shares nothing.",
  },
  {
    kind: "reindex",
    title: "Reindex",
    about: "Embeds every memory again. After a change of embedding model, that happens by itself.",
  },
];

export function Upkeep() {
  const latest = useGet("/memory/jobs", {}, { every: 1000 });
  const progress = latest.data?.items.map(({ status, done }) => `${status}${done}`).join();
  useEffect(() => refreshSoon(...refresh), [progress]);
  return (
    <Section title="Upkeep" description="A job goes on when you leave, and counts towards your usage.">
      <Loaded query={latest}>
        {({ items }) =>
          jobs.map((job) => <Job key={job.kind} {...job} latest={items.find(({ kind }) => kind === job.kind)} />)
        }
      </Loaded>
    </Section>
  );
}

function Job({ kind, title, about, latest }: (typeof jobs)[number] & { latest?: MemoryJob }) {
  const start = useAction(() => api.post("/memory/jobs", { body: { kind } }), { refresh: ["/memory/jobs"] });
  const running = latest?.status === "running";
  const button = (
    <Button small busy={running || start.isPending} aria-label={title} onClick={() => start.mutate()}>
      Start
    </Button>
  );
  return (
    <Card>
      <Item title={title} actions={button}>
        {about}
      </Item>
      {running && <progress aria-label={title} className={styles.progress} value={latest.done} max={latest.total} />}
      {latest && (
        <p role="status" className="muted">
          {latest.done} of {latest.total} done, started {ago(latest.startedAt)}
        </p>
      )}
      {latest?.problem && <Notice tone="danger">{sentence(latest.problem)}</Notice>}
    </Card>
  );
}

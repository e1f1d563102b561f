import { CalendarClock, Plus } from "lucide-react";
import { Link } from "wouter";
import { dateTime, money } from "@/lib/format";
import { Badge, Button, Card, Confirm, Empty, Facts, Item, Loaded, Notice, Opener, Page, Row, Stack } from "@/ui";
import { pluginApi, usePluginAction, usePluginGet } from "../api";
import { JobForm, Secret } from "./JobForm";
import { jobsRoute, type Job } from "./jobs";
import { Outcome, Runs } from "./Runs";

export default function Schedules() {
  const query = usePluginGet<{ items: Job[]; timezone: string }>(jobsRoute);
  const zone = query.data?.timezone ?? "Local";
  const none = (
    <Card>
      <Empty icon={CalendarClock} title="No jobs">
        Add one here, or ask the agent to do something every morning.
      </Empty>
    </Card>
  );
  return (
    <Page
      title="Schedules"
      description={`Prompts that run by themselves. Schedules follow the clock of ${zone === "Local" ? "the server" : zone}.`}
      actions={
        <Opener variant="primary" icon={Plus} label="New job">
          {(close) => <JobForm onClose={close} />}
        </Opener>
      }
    >
      <Loaded query={{ ...query, data: query.data?.items }} empty={none}>
        {(jobs) => (
          <Stack>
            {jobs.map((job) => (
              <JobCard key={job.id} job={job} />
            ))}
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}

function JobCard({ job }: { job: Job }) {
  const { name, kind, conversationId, dueAt, lastRun, budget, spent, paused } = job;
  const remove = usePluginAction(() => pluginApi.delete(`${jobsRoute}/${job.id}`), { inline: true });
  const isJob = kind !== "wakeup";
  return (
    <Card>
      <Stack>
        <Item
          title={conversationId ? <Link href={`/c/${conversationId}`}>{name}</Link> : name}
          badges={
            <>
              <Badge>{job.schedule ?? (isJob ? "Webhook" : "Wake-up")}</Badge>
              {job.yolo && <Badge tone="warning">Allows all</Badge>}
            </>
          }
        >
          {job.prompt.length > 200 ? `${job.prompt.slice(0, 200)}…` : job.prompt}
        </Item>
        {paused && <Notice tone="warning">{paused}</Notice>}
        <Facts
          facts={{
            Address: job.url,
            Next: dueAt && dateTime(dueAt),
            "Last run": lastRun && <Outcome run={lastRun} />,
            "This month": isJob ? money(spent) + (budget ? ` of ${money(budget)}` : "") : undefined,
          }}
        />
        <Row>
          {isJob && <Controls job={job} />}
          <Confirm label="Remove" title={`Remove ${name}?`} action={remove}>
            It will not run again, and a run that is under way is stopped. Its conversation stays.
          </Confirm>
        </Row>
      </Stack>
    </Card>
  );
}

function Controls({ job }: { job: Job }) {
  const route = `${jobsRoute}/${job.id}`;
  const run = usePluginAction(() => pluginApi.post(`${route}/runs`));
  const pause = usePluginAction(() => pluginApi.patch(route, { body: { paused: !job.paused } }));
  const renew = usePluginAction(() => pluginApi.post<Job>(`${route}/secret`), { inline: true });
  return (
    <>
      <Button small busy={run.isPending} onClick={() => run.mutate()}>
        Run now
      </Button>
      <Button small busy={pause.isPending} onClick={() => pause.mutate()}>
        {job.paused ? "Resume" : "Pause"}
      </Button>
      <Opener small label="Runs">
        {(close) => <Runs job={job} onClose={close} />}
      </Opener>
      <Opener small label="Edit">
        {(close) => <JobForm job={job} onClose={close} />}
      </Opener>
      {job.url && (
        <Confirm label="Replace secret" title="Replace the secret?" action={renew}>
          Callers that use the present one are refused at once.
        </Confirm>
      )}
      {renew.data && <Secret job={renew.data} onClose={renew.reset} />}
    </>
  );
}

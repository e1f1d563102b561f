import { api, useList } from "@/api";
import { useFields } from "@/lib/fields";
import { ShownOnce } from "@/screens/account/ShownOnce";
import { Checkbox, Columns, Field, FormDialog, Input, Select, Textarea } from "@/ui";
import { pluginApi, usePluginAction } from "../api";
import { jobsRoute, type Job } from "./jobs";

export function Secret({ job, onClose }: { job: Job; onClose: () => void }) {
  return (
    <ShownOnce title="Copy the webhook's secret" label="Secret" text={job.secret ?? ""} onClose={onClose}>
      POST to <code>{job.url}</code> with <code>Authorization: Bearer SECRET</code>, or give both to GitHub.
    </ShownOnce>
  );
}

function approvalOf(job?: Job): string {
  if (job?.yolo) return "yolo";
  return job?.acceptEdits ? "edits" : "deny";
}

/** Adds a job, or changes one. */
export function JobForm({ job, onClose }: { job?: Job; onClose: () => void }) {
  const projects = useList("/projects").data ?? [];
  const { values, set, bind } = useFields({
    name: job?.name ?? "",
    kind: job?.kind ?? "schedule",
    schedule: job?.schedule ?? "daily 07:30",
    prompt: job?.prompt ?? "",
    maxLate: job?.maxLate ?? "1h",
    budget: job ? String(job.budget / 1e6) : "",
    notify: job?.notify ?? true,
    projectId: "",
    approval: approvalOf(job),
  });
  const { name, prompt, notify, schedule, maxLate, projectId, approval } = values;
  const webhook = values.kind === "webhook";

  async function send(): Promise<Job> {
    const budget = values.budget === "" ? undefined : Math.round(Number(values.budget) * 1e6);
    const body = { name, prompt, notify, budget, ...(webhook ? {} : { schedule, maxLate }) };
    const switches = { yolo: approval === "yolo", acceptEdits: approval === "edits" };
    if (!job) return pluginApi.post<Job>(jobsRoute, { body: { ...body, ...switches, webhook, projectId } });
    if (job.conversationId && approval !== approvalOf(job)) {
      await api.patch("/conversations/{id}", { path: { id: job.conversationId }, body: switches });
    }
    return pluginApi.patch<Job>(`${jobsRoute}/${job.id}`, { body });
  }
  const save = usePluginAction(send, {
    inline: true,
    onSuccess: ({ secret }) => {
      if (!secret) onClose();
    },
  });

  if (save.data?.secret) return <Secret job={save.data} onClose={onClose} />;
  return (
    <FormDialog
      large
      title={job ? `Edit ${job.name}` : "New job"}
      action={save}
      submit={job ? "Save" : "Add job"}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <Field label="Name">
        <Input required maxLength={80} {...bind("name")} />
      </Field>
      <Field label="Prompt" hint="The job has a conversation of its own, so say all that it needs to know.">
        <Textarea required {...bind("prompt")} />
      </Field>
      {!job && (
        <Columns>
          <Field label="Runs">
            <Select {...bind("kind")}>
              <option value="schedule">On a schedule</option>
              <option value="webhook">When its webhook is called</option>
            </Select>
          </Field>
          <Field label="Project">
            <Select {...bind("projectId")}>
              <option value="">Your default</option>
              {projects.map((project) => (
                <option key={project.id} value={project.id}>
                  {project.name}
                </option>
              ))}
            </Select>
          </Field>
        </Columns>
      )}
      {!webhook && (
        <Columns>
          <Field label="Schedule" hint="every 15m, daily 07:30, weekly sun 20:00, or five cron fields.">
            <Input required {...bind("schedule")} />
          </Field>
          <Field label="May be late by" hint="After that, a run is recorded as missed.">
            <Input required {...bind("maxLate")} />
          </Field>
        </Columns>
      )}
      <Columns>
        <Field label="Monthly budget" hint="In dollars. 0 is no limit.">
          <Input type="number" min={0} step="any" placeholder="The default" {...bind("budget")} />
        </Field>
        <Field label="Calls that need approval" hint="Nobody is there to ask.">
          <Select disabled={job && !job.conversationId} {...bind("approval")}>
            <option value="deny">Deny them</option>
            <option value="edits">Allow edits in the project</option>
            <option value="yolo">Allow all</option>
          </Select>
        </Field>
      </Columns>
      <Checkbox
        label="Send me each answer"
        checked={notify}
        onChange={({ target }) => set({ notify: target.checked })}
      />
    </FormDialog>
  );
}

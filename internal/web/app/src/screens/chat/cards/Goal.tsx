import { Pause, Pencil, Play, Target, X } from "lucide-react";
import { useState } from "react";
import { api, useAction, type Goal, type GoalChange } from "@/api";
import { money } from "@/lib/format";
import { Badge, Facts, Field, FormDialog, IconButton, Input, Textarea, type Tone } from "@/ui";
import { CardBody } from "./CardBody";
import { Strip } from "./Strip";

const looks: Record<Goal["status"], { tone: Tone; label: string }> = {
  draft: { tone: "neutral", label: "Draft" },
  active: { tone: "info", label: "Active" },
  paused: { tone: "warning", label: "Paused" },
  done: { tone: "success", label: "Done" },
};

interface Props {
  id: string;
  goal: Goal;
}

const change = (id: string, body: GoalChange) => api.patch("/conversations/{id}/goal", { path: { id }, body });

export function GoalStrip({ id, goal }: Props) {
  const { text, status, note, subgoals, turns, maxTurns, cost, maxCost } = goal;
  const [editing, setEditing] = useState(false);
  const toggle = useAction(() => change(id, { status: status === "active" ? "paused" : "active" }));
  const remove = useAction(() => api.delete("/conversations/{id}/goal", { path: { id } }));
  const [icon, verb] = status === "active" ? [Pause, "Pause"] : [Play, status === "draft" ? "Start" : "Resume"];
  const actions = (
    <>
      {status !== "done" && <IconButton small icon={icon} label={`${verb} the goal`} onClick={() => toggle.mutate()} />}
      <IconButton small icon={Pencil} label="Edit the goal" onClick={() => setEditing(true)} />
      {status !== "active" && <IconButton small icon={X} label="Remove the goal" onClick={() => remove.mutate()} />}
    </>
  );
  const aside = <Badge tone={looks[status].tone}>{looks[status].label}</Badge>;
  const items = subgoals.map((each) => ({ text: each.text, state: each.done ? "done" : "pending" }) as const);
  const spent = money(cost) + (maxCost ? ` of ${money(maxCost)}` : "");
  return (
    <>
      <Strip label="Goal" icon={Target} title={text} aside={aside} actions={actions} note={note}>
        <p>{text}</p>
        <CardBody card={{ items }} />
        <Facts facts={{ Turns: `${turns} of ${maxTurns}`, Cost: spent, Note: note }} />
      </Strip>
      {editing && <EditGoal id={id} goal={goal} onClose={() => setEditing(false)} />}
    </>
  );
}

function EditGoal({ id, goal, onClose }: Props & { onClose: () => void }) {
  const [listed] = useState(goal.subgoals.map(({ text }) => text).join("\n"));
  const [form, setForm] = useState({
    text: goal.text,
    subgoals: listed,
    turns: String(goal.maxTurns),
    dollars: goal.maxCost ? String(goal.maxCost / 1e6) : "",
  });
  const bind = (name: keyof typeof form) => ({
    value: form[name],
    onChange: ({ target }: { target: { value: string } }) => setForm({ ...form, [name]: target.value }),
  });
  // Untouched, the list stays the agent's, which may have changed it since this opened.
  const subgoals = () =>
    form.subgoals === listed
      ? undefined
      : form.subgoals
          .split("\n")
          .map((line) => line.trim())
          .filter(Boolean)
          .map((text) => ({ text, done: goal.subgoals.some((old) => old.done && old.text === text) }));
  const save = useAction(
    () =>
      change(id, {
        text: form.text,
        subgoals: subgoals(),
        maxTurns: Number(form.turns),
        maxCost: Math.round(Number(form.dollars) * 1e6),
      }),
    { inline: true, onSuccess: onClose },
  );
  return (
    <FormDialog title="Edit the goal" action={save} submit="Save" onSubmit={save.mutate} onClose={onClose}>
      <Field label="Goal">
        <Textarea required rows={3} {...bind("text")} />
      </Field>
      <Field label="Subgoals" hint="One on each line.">
        <Textarea rows={4} {...bind("subgoals")} />
      </Field>
      <Field label="Most turns">
        <Input required type="number" min={1} max={10000} {...bind("turns")} />
      </Field>
      <Field label="Most dollars" hint="Leave it empty for no limit.">
        <Input type="number" min={0} step="any" inputMode="decimal" {...bind("dollars")} />
      </Field>
    </FormDialog>
  );
}

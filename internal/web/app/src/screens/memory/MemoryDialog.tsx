import { useState } from "react";
import { api, useAction, useGet, type Memory } from "@/api";
import { useFields } from "@/lib/fields";
import { Field, FormDialog, Select, Textarea } from "@/ui";
import { kinds, labelOf, refresh } from "./vocabulary";

const lifetimes = ["halves in 3 days", "halves in a week", "halves in two weeks", "halves in a month", "never fades"];

/** Adds a memory from none, edits one, or merges several. */
export function MemoryDialog({ from, onClose }: { from: Memory[]; onClose: () => void }) {
  // The revisions are those that the fields began with.
  const [sources] = useState(from);
  const [first] = sources;
  const { values, bind } = useFields({
    body: sources.map(({ body }) => body).join("\n"),
    kind: first?.kind ?? "fact",
    importance: String(first ? Math.max(...sources.map(({ importance }) => importance)) : 3),
    category: sources.find(({ categoryId }) => categoryId)?.categoryId ?? "none",
  });
  const categories = useGet("/memory/categories").data?.items ?? [];
  function write() {
    const draft = { ...values, importance: Number(values.importance) };
    if (!first) return api.post("/memory", { body: draft });
    if (sources.length === 1)
      return api.patch("/memory/{id}", { path: { id: first.id }, body: { ...draft, revision: first.revision } });
    const memories = sources.map(({ id, revision }) => ({ id, revision }));
    return api.post("/memory/merge", { body: { ...draft, memories } });
  }
  const save = useAction(write, { inline: true, refresh, onSuccess: onClose });
  const title = ["New memory", "Edit memory"][sources.length] ?? `Merge ${sources.length} memories`;
  const shared = categories.find(({ id }) => id === values.category)?.shared;
  return (
    <FormDialog title={title} action={save} submit="Save" onSubmit={save.mutate} onClose={onClose}>
      <Field label="Text" hint="One statement that stands on its own.">
        <Textarea required {...bind("body")} />
      </Field>
      <Field label="Kind">
        <Select {...bind("kind")}>
          {Object.entries(kinds).map(([kind, label]) => (
            <option key={kind} value={kind}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Importance">
        <Select {...bind("importance")}>
          {lifetimes.map((lifetime, i) => (
            <option key={lifetime} value={i + 1}>
              {i + 1}: {lifetime}
            </option>
          ))}
        </Select>
      </Field>
      <Field
        label="Category"
        hint={shared ? "Every member of its project can read and change it." : "Only you have it."}
      >
        <Select {...bind("category")}>
          <option value="none">None</option>
          {categories.map((category) => (
            <option key={category.id} value={category.id}>
              {labelOf(category)}
            </option>
          ))}
        </Select>
      </Field>
    </FormDialog>
  );
}

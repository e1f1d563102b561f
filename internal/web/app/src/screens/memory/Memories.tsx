import { Brain, Merge, Plus } from "lucide-react";
import { useState } from "react";
import { useGet, useList, type Memory } from "@/api";
import { useParam } from "@/lib/param";
import { useSettled } from "@/lib/settled";
import { Card, Empty, Field, Input, Loaded, Opener, Section, Select } from "@/ui";
import styles from "./Memory.module.css";
import { MemoryDialog } from "./MemoryDialog";
import { MemoryRow } from "./MemoryRow";
import { kinds, labelOf } from "./vocabulary";

export function Memories() {
  const [text, setText] = useState("");
  const q = useSettled(text.trim());
  const [status, setStatus] = useParam("status");
  const [kind, setKind] = useParam("kind");
  const [category, setCategory] = useParam("category");
  const [chosen, setChosen] = useState<string[]>([]);
  const categories = useGet("/memory/categories").data?.items ?? [];
  const query = {
    status: status === "deleted" ? status : "active",
    kind: (kind ?? undefined) as Memory["kind"] | undefined,
    category: category ?? undefined,
  } as const;
  const listed = useList("/memory", { query }, { enabled: !q, keep: true });
  const found = useList("/memory/search", { query: { q, limit: 50 } }, { enabled: !!q, keep: true });
  const shown = q ? found : listed;
  const merging = shown.data?.filter(({ id, status }) => status === "active" && chosen.includes(id)) ?? [];
  const toggle = (id: string) => setChosen(chosen.includes(id) ? chosen.filter((it) => it !== id) : [...chosen, id]);

  const filter = (label: string, value: string | null, set: typeof setKind, options: [string, string][]) => (
    <Field label={label}>
      <Select disabled={!!q} value={value ?? ""} onChange={({ target }) => set(target.value || null)}>
        {options.map(([key, name]) => (
          <option key={key} value={key}>
            {name}
          </option>
        ))}
      </Select>
    </Field>
  );
  const actions = (
    <>
      <Opener icon={Merge} label="Merge" disabled={merging.length < 2}>
        {(close) => <MemoryDialog from={merging} onClose={close} />}
      </Opener>
      <Opener variant="primary" icon={Plus} label="New memory">
        {(close) => <MemoryDialog from={[]} onClose={close} />}
      </Opener>
    </>
  );
  const none = (
    <Card>
      {(status ?? kind ?? category ?? q) ? (
        <Empty icon={Brain} title="No memories match" />
      ) : (
        <Empty icon={Brain} title="No memories yet">
          Elowen keeps what seems worth it as you talk. You can also add one here, or type /remember.
        </Empty>
      )}
    </Card>
  );
  return (
    <Section
      title="Memories"
      description="Vitality rises with use and falls with time. Under 10, a memory is deleted, and can be restored."
      actions={actions}
    >
      <div className={styles.filters}>
        <Field label="Search">
          <Input type="search" maxLength={500} value={text} onChange={({ target }) => setText(target.value)} />
        </Field>
        {filter("Status", status, setStatus, [
          ["", "Active"],
          ["deleted", "Deleted"],
        ])}
        {filter("Kind", kind, setKind, [["", "Any"], ...Object.entries(kinds)])}
        {filter("Category", category, setCategory, [
          ["", "Any"],
          ["none", "None"],
          ...categories.map((each): [string, string] => [each.id, labelOf(each)]),
        ])}
      </div>
      <Loaded query={shown} empty={none}>
        {(memories) => (
          <ul aria-label="Memories" className={styles.list}>
            {memories.map((memory) => (
              <MemoryRow
                key={memory.id}
                memory={memory}
                category={categories.find(({ id }) => id === memory.categoryId)}
                chosen={chosen.includes(memory.id)}
                onToggle={() => toggle(memory.id)}
              />
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

import { api, useAction, type Category, type Memory } from "@/api";
import { ago, plural } from "@/lib/format";
import { Badge, Button, Confirm, Opener, Row } from "@/ui";
import styles from "./Memory.module.css";
import { MemoryDialog } from "./MemoryDialog";
import { icons, kinds, refresh } from "./vocabulary";

interface Props {
  memory: Memory;
  category?: Category;
  chosen: boolean;
  onToggle: () => void;
}

export function MemoryRow({ memory, category, chosen, onToggle }: Props) {
  const { id, body, vitality, projectId, author } = memory;
  const path = { id };
  const remove = useAction(() => api.delete("/memory/{id}", { path }), { refresh, success: "Moved to Deleted" });
  const restore = useAction(() => api.post("/memory/{id}/restore", { path }), { refresh, success: "Memory restored" });
  const purge = useAction(() => api.post("/memory/{id}/purge", { path }), { refresh, inline: true });
  const active = memory.status === "active";
  const Icon = icons[category?.icon ?? "folder"];
  return (
    <li>
      {active && (
        <input type="checkbox" aria-label={`Merge: ${body.slice(0, 60)}`} checked={chosen} onChange={onToggle} />
      )}
      <div className={styles.memory}>
        <p>{body}</p>
        <div className={styles.facts}>
          {active ? (
            <Badge tone={vitality < 20 ? "warning" : "success"}>Vitality {Math.round(vitality)}</Badge>
          ) : (
            <Badge>{memory.faded ? "Faded" : "Deleted"}</Badge>
          )}
          {projectId && <Badge tone="info">Shared{author && ` by ${author}`}</Badge>}
          {category && (
            <span className={styles.named}>
              <Icon aria-hidden /> {category.name}
            </span>
          )}
          <span>{kinds[memory.kind]}</span>
          <span>Importance {memory.importance}</span>
          <span>{plural(memory.uses, "use")}</span>
          <span>{ago(memory.updatedAt)}</span>
        </div>
      </div>
      {active ? (
        <Row>
          <Opener small label="Edit">
            {(close) => <MemoryDialog from={[memory]} onClose={close} />}
          </Opener>
          <Button small busy={remove.isPending} onClick={() => remove.mutate()}>
            Delete
          </Button>
        </Row>
      ) : (
        <Row>
          <Button small busy={restore.isPending} onClick={() => restore.mutate()}>
            Restore
          </Button>
          <Confirm label="Purge" title="Remove this memory for good?" action={purge}>
            It cannot be restored{projectId && ", by you or by the project's other members"}.
          </Confirm>
        </Row>
      )}
    </li>
  );
}

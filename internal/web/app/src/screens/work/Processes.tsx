import { CircleStop } from "lucide-react";
import { api, useAction, type Conversation } from "@/api";
import { StatusMark } from "@/live/StatusMark";
import { Button, IconButton } from "@/ui";
import { Elapsed } from "./Elapsed";
import styles from "./Items.module.css";

const modes = { foreground: "Foreground", job: "Background job", service: "Service" };

export function Processes({ conversation: { id, processes } }: { conversation: Conversation }) {
  const detach = useAction((process: string) =>
    api.post("/conversations/{id}/processes/{process}/detach", { path: { id, process } }),
  );
  const end = useAction((process: string) =>
    api.delete("/conversations/{id}/processes/{process}", { path: { id, process } }),
  );
  return (
    <ul className={styles.list}>
      {processes.map(({ id, command, mode, startedAt }) => (
        <li key={id} className={styles.item}>
          <div className={styles.about}>
            <StatusMark status="working" />
            <code className="truncate" title={command}>
              {command}
            </code>
            <small>
              {modes[mode]} · <Elapsed from={startedAt} />
            </small>
          </div>
          {mode === "foreground" && (
            <Button small onClick={() => detach.mutate(id)}>
              To background
            </Button>
          )}
          <IconButton small icon={CircleStop} label={`End ${command.slice(0, 60)}`} onClick={() => end.mutate(id)} />
        </li>
      ))}
    </ul>
  );
}

import { Brain } from "lucide-react";
import { Link } from "wouter";
import { useList } from "@/api";
import { Loaded } from "@/ui";
import { Fold } from "./Fold";

/** The memories that a message brought with it, as they are now. */
export function Recalled({ id, ids }: { id: string; ids: string[] }) {
  const summary = (
    <>
      <Brain aria-hidden /> Recalled {ids.length} {ids.length === 1 ? "memory" : "memories"}
    </>
  );
  return (
    <Fold id={`recalled-${id}`} summary={summary}>
      <Bodies ids={ids} />
    </Fold>
  );
}

function Bodies({ ids }: { ids: string[] }) {
  return (
    <Loaded query={useList("/memory", { query: { ids } })}>
      {(memories) => (
        <>
          <ul>
            {ids.map((id) => {
              const memory = memories.find((each) => each.id === id);
              return (
                <li key={id}>
                  {memory?.body ?? "A memory that you no longer have"}
                  {memory?.status === "deleted" && " (since deleted)"}
                </li>
              );
            })}
          </ul>
          <Link href="/memory">Manage memory</Link>
        </>
      )}
    </Loaded>
  );
}

import { useGet } from "@/api";
import { sentence } from "@/lib/format";
import { Button, Card, ErrorNotice, Facts, Loaded, Notice, Section, Words } from "@/ui";
import type { Deleting } from "./useDeletion";
import { outsiderPoll, type Listed } from "./useProjects";

export function DeletionProgress({ project: { id, member }, deletion }: { project: Listed; deletion: Deleting }) {
  const outlook = useGet("/projects/{id}/deletion", { path: { id } }, { every: member ? undefined : outsiderPoll });
  const retry = (
    <Button small busy={deletion.isPending} onClick={() => deletion.mutate({})}>
      Try again
    </Button>
  );
  return (
    <Section title="Deletion" description="Nothing new starts here. It finishes by itself as soon as it can.">
      <Loaded query={outlook}>
        {({ begun }) => (
          <Card>
            {begun?.blockedBy ? (
              <Notice tone="warning" action={retry}>
                Waiting for: <strong>{begun.blockedBy}</strong>.{" "}
                {begun.reason && <Words text={sentence(begun.reason)} />}
              </Notice>
            ) : (
              <Notice>Deleting…</Notice>
            )}
            <ErrorNotice error={deletion.error} />
            {begun && (
              <Facts
                facts={{
                  "Asked by": begun.askedBy,
                  Files: begun.deleteFiles ? (
                    <>
                      To be deleted: <code>{begun.paths?.join(" ")}</code>
                    </>
                  ) : (
                    "To be kept"
                  ),
                  "Steps left": begun.remaining.join(", ") || undefined,
                }}
              />
            )}
          </Card>
        )}
      </Loaded>
    </Section>
  );
}

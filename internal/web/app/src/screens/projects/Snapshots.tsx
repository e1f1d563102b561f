import { Camera } from "lucide-react";
import { useState } from "react";
import { api, useAction, useList, type ProjectSnapshot } from "@/api";
import { bytes, dateTime } from "@/lib/format";
import { Card, Confirm, Empty, Field, FormDialog, Input, Item, Loaded, Opener, Section } from "@/ui";

export function Snapshots({ projectId }: { projectId: string }) {
  const take = (
    <Opener icon={Camera} label="Take snapshot">
      {(close) => <Take projectId={projectId} onClose={close} />}
    </Opener>
  );
  return (
    <Section title="Snapshots" description="Up to ten copies of its files and home directory." actions={take}>
      <Card>
        <Loaded
          query={useList("/projects/{id}/snapshots", { path: { id: projectId } })}
          empty={<Empty icon={Camera} title="No snapshots yet" />}
        >
          {(snapshots) => snapshots.map((each) => <Taken key={each.id} projectId={projectId} snapshot={each} />)}
        </Loaded>
      </Card>
    </Section>
  );
}

function Take({ projectId: id, onClose }: { projectId: string; onClose: () => void }) {
  const [name, setName] = useState("");
  const take = useAction(() => api.post("/projects/{id}/snapshots", { path: { id }, body: { name } }), {
    inline: true,
    refresh: ["/projects/{id}/snapshots"],
    success: "Snapshot taken",
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Take a snapshot"
      description="Commands go on meanwhile, so stop a database first."
      action={take}
      submit="Take snapshot"
      onSubmit={take.mutate}
      onClose={onClose}
    >
      <Field label="Name" hint="Optional.">
        <Input maxLength={100} value={name} onChange={({ target }) => setName(target.value)} />
      </Field>
    </FormDialog>
  );
}

function Taken({ projectId, snapshot }: { projectId: string; snapshot: ProjectSnapshot }) {
  const path = { id: projectId, snapshot: snapshot.id };
  const name = snapshot.name || "Unnamed snapshot";
  const taken = dateTime(snapshot.createdAt);
  const restore = useAction(() => api.post("/projects/{id}/snapshots/{snapshot}/restore", { path }), {
    inline: true,
    success: "Snapshot restored",
  });
  const remove = useAction(() => api.delete("/projects/{id}/snapshots/{snapshot}", { path }), {
    inline: true,
    refresh: ["/projects/{id}/snapshots"],
    success: "Snapshot deleted",
  });
  const actions = (
    <>
      <Confirm label="Restore" title={`Restore ${name}?`} action={restore}>
        Every change to the project's files and home directory since {taken} is lost, for all members. Running commands
        are ended. To keep today's state, take a snapshot first.
      </Confirm>
      <Confirm label="Delete" title={`Delete ${name}?`} action={remove}>
        It cannot be restored afterwards. The project's files stay as they are.
      </Confirm>
    </>
  );
  return (
    <Item title={name} actions={actions}>
      {taken} · {bytes(snapshot.bytes)}
    </Item>
  );
}

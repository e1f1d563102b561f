import { Trash2 } from "lucide-react";
import { useState } from "react";
import { useGet, type DeletionOutlook, type Project } from "@/api";
import { plural, sentence } from "@/lib/format";
import { Button, Checkbox, Dialog, Field, Form, Input, Loaded, Notice, Opener, Section, Snippet, Words } from "@/ui";
import type { Deleting } from "./useDeletion";

interface Props {
  project: Project;
  deletion: Deleting;
}

const alsoLost: Record<string, string> = {
  managed: "Its snapshots and its home directory are deleted.",
  local: "The computer is revoked.",
};

export function DeleteSection({ project, deletion }: Props) {
  const open = (
    <Opener icon={Trash2} label="Delete project">
      {(close) => (
        <DeleteDialog
          project={project}
          deletion={deletion}
          onClose={() => {
            if (deletion.isError) deletion.reset();
            close();
          }}
        />
      )}
    </Opener>
  );
  return (
    <Section
      title="Deletion"
      description="You see what it would do first. Files stay unless you say so."
      actions={open}
    />
  );
}

function DeleteDialog(props: Props & { onClose: () => void }) {
  const { id, name } = props.project;
  return (
    <Dialog title={`Delete ${name}?`} description="This cannot be undone." onClose={props.onClose}>
      <Loaded query={useGet("/projects/{id}/deletion", { path: { id } })}>
        {(outlook) => <Choice outlook={outlook} {...props} />}
      </Loaded>
    </Dialog>
  );
}

function Choice({ project, deletion, outlook, onClose }: Props & { outlook: DeletionOutlook; onClose: () => void }) {
  const { conversations, paths, stranded, obstacle } = outlook;
  const [chosen, setChosen] = useState(false);
  const [typed, setTyped] = useState("");
  const deleteFiles = chosen && !obstacle;
  const path = paths.join(" ");
  return (
    <Form
      danger
      action={deletion}
      submit={deleteFiles ? "Delete with its files" : "Delete project"}
      disabled={stranded.length > 0 || (deleteFiles && typed.trim() !== path.trim())}
      buttons={<Button onClick={onClose}>Cancel</Button>}
      onSubmit={() => deletion.mutate(deleteFiles ? { deleteFiles, paths } : {})}
    >
      <p>
        {conversations === 0
          ? "It has no conversations."
          : `It has ${plural(conversations, "conversation")}. Work stops, and history stays. Each moves to another project of its owner, if there is one.`}{" "}
        {alsoLost[project.kind]}
      </p>
      {stranded.length > 0 && (
        <Notice tone="danger">
          {new Intl.ListFormat("en").format(stranded)} would be left without a project, and must have another first.
        </Notice>
      )}
      <Snippet label="Path of its files" text={path} />
      <Checkbox
        type="radio"
        name="files"
        label="Keep the files"
        hint="They stay at this path."
        checked={!deleteFiles}
        onChange={() => setChosen(false)}
      />
      <Checkbox
        type="radio"
        name="files"
        label="Delete the files too"
        hint={
          obstacle ? <Words text={sentence(`not possible: ${obstacle}`)} /> : "All that is under this path is lost."
        }
        disabled={!!obstacle}
        checked={deleteFiles}
        onChange={() => setChosen(true)}
      />
      {deleteFiles && (
        <Field label="Enter the path to confirm">
          <Input
            autoCapitalize="none"
            autoComplete="off"
            spellCheck={false}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </Field>
      )}
    </Form>
  );
}

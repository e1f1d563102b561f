import { Plus } from "lucide-react";
import { useState } from "react";
import { api, useAction, useList, type Definition } from "@/api";
import {
  Badge,
  Card,
  Confirm,
  Dialog,
  Field,
  FormDialog,
  Item,
  Loaded,
  Opener,
  Section,
  Snippet,
  Textarea,
} from "@/ui";
import styles from "./Admin.module.css";

const example = `---
name: docs-checker
description: Checks that the docs match the code.
tools: Read, Grep, Glob
---
Compare each claim in the docs with the code, and list those that are wrong.
`;

export function Definitions() {
  const create = (
    <Opener variant="primary" icon={Plus} label="New definition">
      {(close) => <Editor title="New definition" initial={example} onClose={close} />}
    </Opener>
  );
  return (
    <Section title="Sub-agents" description="The kinds of helper that the agent can hand work to." actions={create}>
      <Loaded query={useList("/definitions")}>
        {(definitions) => (
          <Card>
            {definitions.map((definition) => (
              <OneDefinition key={definition.name} definition={definition} />
            ))}
          </Card>
        )}
      </Loaded>
    </Section>
  );
}

function OneDefinition({
  definition: { name, description, markdown, builtIn, readOnly, model },
}: {
  definition: Definition;
}) {
  const remove = useAction(() => api.delete("/definitions/{id}", { path: { id: name } }), {
    inline: true,
    refresh: ["/definitions"],
    success: "Definition deleted",
  });
  const badges = (
    <>
      {builtIn && <Badge>Built in</Badge>}
      {readOnly && <Badge tone="info">Read only</Badge>}
      {model && <Badge>{model}</Badge>}
    </>
  );
  const actions = builtIn ? (
    <Opener small label="View" aria-label={`View ${name}`}>
      {(close) => (
        <Dialog
          large
          title={name}
          description="A built-in definition cannot be changed. Copy it to start your own."
          onClose={close}
        >
          <Snippet label="Definition" text={markdown} />
        </Dialog>
      )}
    </Opener>
  ) : (
    <>
      <Opener small label="Edit" aria-label={`Edit ${name}`}>
        {(close) => <Editor title={`Edit ${name}`} initial={markdown} onClose={close} />}
      </Opener>
      <Confirm label="Delete" aria-label={`Delete ${name}`} title={`Delete ${name}?`} action={remove}>
        Sub-agents that were made from it go on as they are.
      </Confirm>
    </>
  );
  return (
    <Item title={name} badges={badges} actions={actions}>
      {description}
    </Item>
  );
}

function Editor({ title, initial, onClose }: { title: string; initial: string; onClose: () => void }) {
  const [markdown, setMarkdown] = useState(initial);
  const save = useAction(() => api.post("/definitions", { body: { markdown } }), {
    inline: true,
    refresh: ["/definitions"],
    success: "Definition saved",
    onSuccess: onClose,
  });
  const hint = (
    <>
      <code>tools</code>, <code>model</code> and <code>read_only: true</code> are optional. The text below the dashes is
      its instructions.
    </>
  );
  return (
    <FormDialog
      large
      title={title}
      description="Saving replaces any definition of the same name."
      action={save}
      submit="Save"
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <Field label="Markdown" hint={hint}>
        <Textarea
          required
          rows={14}
          spellCheck={false}
          className={styles.source}
          value={markdown}
          onChange={({ target }) => setMarkdown(target.value)}
        />
      </Field>
    </FormDialog>
  );
}

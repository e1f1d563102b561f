import { BookOpen, Plus } from "lucide-react";
import { useState } from "react";
import { useMe } from "@/api";
import { sentence } from "@/lib/format";
import {
  Badge,
  Checkbox,
  Confirm,
  Empty,
  Field,
  FormDialog,
  Item,
  Loaded,
  Opener,
  Page,
  Table,
  Textarea,
  type Column,
} from "@/ui";
import { pluginApi, usePluginAction, usePluginGet } from "./api";

interface Skill {
  name: string;
  description: string;
  scope: "account" | "instance" | "plugin";
  problem?: string;
}

const route = "/plugins/skills/skills";
const scopes = { account: "Yours", instance: "Everyone's", plugin: "A plugin's" };
const example =
  "---\nname: release-notes\ndescription: Use when asked for release notes.\n---\nList what changed since the last tag.\n";

function Remove({ skill: { name, scope } }: { skill: Skill }) {
  const me = useMe();
  const remove = usePluginAction(() => pluginApi.delete(`${route}/{scope}/{name}`, { path: { scope, name } }), {
    inline: true,
    success: "Skill removed",
  });
  if (scope === "plugin" || (scope === "instance" && !me.admin)) return null;
  return (
    <Confirm label="Remove" title={`Remove ${name}?`} action={remove}>
      Its files are deleted.
    </Confirm>
  );
}

const columns: Column<Skill>[] = [
  {
    header: "Skill",
    cell: ({ name, description, problem }) => (
      <Item title={name} badges={problem && <Badge tone="danger">Cannot be used</Badge>}>
        {problem ? sentence(problem) : description}
      </Item>
    ),
  },
  { header: "Whose", minor: true, cell: ({ scope }) => scopes[scope] },
  { header: "Actions", kind: "actions", cell: (skill) => <Remove skill={skill} /> },
];

const base64 = (text: string) =>
  btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""));

function Add({ onClose }: { onClose: () => void }) {
  const me = useMe();
  const [text, setText] = useState("");
  const [forAll, setForAll] = useState(false);
  const save = usePluginAction(
    () =>
      pluginApi.post(`${route}/${forAll ? "instance" : "account"}`, { body: { files: { "SKILL.md": base64(text) } } }),
    {
      inline: true,
      success: "Skill saved",
      onSuccess: onClose,
    },
  );
  return (
    <FormDialog title="Add a skill" action={save} submit="Save" onSubmit={save.mutate} onClose={onClose}>
      <Field
        label="SKILL.md"
        hint="It replaces a skill of the same name. For one with more files, run elowen skill add."
      >
        <Textarea
          required
          rows={10}
          placeholder={example}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </Field>
      {me.admin && (
        <Checkbox label="For every account" checked={forAll} onChange={({ target }) => setForAll(target.checked)} />
      )}
    </FormDialog>
  );
}

export default function Skills() {
  const query = usePluginGet<{ items: Skill[] }>(route);
  return (
    <Page
      title="Skills"
      description="Know-how that the agent loads when a task calls for it. A project's own are listed by /skills in its conversations."
      actions={
        <Opener variant="primary" icon={Plus} label="Add a skill">
          {(onClose) => <Add onClose={onClose} />}
        </Opener>
      }
    >
      <Loaded query={{ ...query, data: query.data?.items }} empty={<Empty icon={BookOpen} title="No skills yet" />}>
        {(rows) => (
          <Table label="Skills" columns={columns} rows={rows} rowKey={({ scope, name }) => `${scope}/${name}`} />
        )}
      </Loaded>
    </Page>
  );
}

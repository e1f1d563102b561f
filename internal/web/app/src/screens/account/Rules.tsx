import { Plus, ShieldCheck } from "lucide-react";
import { useId } from "react";
import { api, useAction, useGet, useList, type Rule } from "@/api";
import { useFields } from "@/lib/fields";
import {
  Badge,
  Card,
  Confirm,
  Empty,
  Field,
  FormDialog,
  Input,
  Item,
  Loaded,
  Opener,
  Section,
  Select,
  Table,
  type Column,
} from "@/ui";

const verdicts = {
  allow: <Badge tone="success">Allow</Badge>,
  ask: <Badge tone="warning">Ask</Badge>,
  deny: <Badge tone="danger">Deny</Badge>,
};

export function Rules() {
  const projects = useGet("/projects").data?.items;
  const where = (id?: string) =>
    id ? `In ${projects?.find((project) => project.id === id)?.name ?? "another project"}` : "In every project";
  const columns: Column<Rule>[] = [
    {
      header: "Call",
      cell: ({ tool, command, projectId }) => (
        <Item title={tool} badges={command && <code>{command}</code>}>
          {where(projectId)}
        </Item>
      ),
    },
    { header: "Verdict", cell: ({ action }) => verdicts[action] },
    { header: "Actions", kind: "actions", cell: (rule) => <Delete rule={rule} /> },
  ];
  const add = (
    <Opener variant="primary" icon={Plus} label="New rule">
      {(close) => <NewRule onClose={close} />}
    </Opener>
  );
  const none = (
    <Card>
      <Empty icon={ShieldCheck} title="No rules">
        Add one here, or answer an approval with “Always”.
      </Empty>
    </Card>
  );
  return (
    <Section
      title="Permission rules"
      description="The last rule that matches a call decides. With none, reads are allowed and everything else asks."
      actions={add}
    >
      <Loaded query={useList("/rules")} empty={none}>
        {(rows) => <Table label="Rules" columns={columns} rows={rows} rowKey={(row) => row.id ?? ""} />}
      </Loaded>
    </Section>
  );
}

function Delete({ rule: { id = "", tool, command } }: { rule: Rule }) {
  const remove = useAction(() => api.delete("/rules/{id}", { path: { id } }), {
    inline: true,
    refresh: ["/rules"],
    success: "Rule deleted",
  });
  return (
    <Confirm label="Delete" title="Delete this rule?" action={remove}>
      Your other rules will decide about <code>{command ?? tool}</code>, from the next call.
    </Confirm>
  );
}

function NewRule({ onClose }: { onClose: () => void }) {
  const { values, bind } = useFields({ tool: "Bash", command: "", action: "allow", projectId: "" });
  const projects = useGet("/projects").data?.items;
  const tools = useGet("/plugins").data?.items.flatMap((plugin) => plugin.tools);
  const suggestions = useId();
  const add = useAction(
    () =>
      api.post("/rules", {
        body: {
          tool: values.tool.trim(),
          command: values.command.trim() || undefined,
          action: values.action as Rule["action"],
          projectId: values.projectId || undefined,
        },
      }),
    { inline: true, refresh: ["/rules"], success: "Rule added", onSuccess: onClose },
  );
  return (
    <FormDialog
      title="New rule"
      description="It goes last, so it wins over the others."
      action={add}
      submit="Add rule"
      onSubmit={add.mutate}
      onClose={onClose}
    >
      <Field label="Tool">
        <Input required list={suggestions} spellCheck={false} {...bind("tool")} />
      </Field>
      <datalist id={suggestions}>
        {tools?.map((tool) => (
          <option key={tool} value={tool} />
        ))}
      </datalist>
      <Field label="Command" hint="For a shell. * matches any text. Leave it empty to match every call of the tool.">
        <Input placeholder="git push *" autoCapitalize="none" spellCheck={false} {...bind("command")} />
      </Field>
      <Field label="Verdict">
        <Select {...bind("action")}>
          <option value="allow">Allow</option>
          <option value="ask">Ask</option>
          <option value="deny">Deny</option>
        </Select>
      </Field>
      <Field label="Project">
        <Select {...bind("projectId")}>
          <option value="">Every project</option>
          {projects?.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
      </Field>
    </FormDialog>
  );
}

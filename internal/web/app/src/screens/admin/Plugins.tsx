import { Puzzle } from "lucide-react";
import { Link } from "wouter";
import { useGet, useList, type Plugin } from "@/api";
import { sentence } from "@/lib/format";
import { PluginForm, usePluginSettings } from "@/settings/PluginForm";
import { Badge, Card, Empty, Facts, Item, LinkButton, Loaded, Notice, Section, Stack, Table, type Column } from "@/ui";
import { PluginState } from "./PluginState";
import { Trail } from "./Trail";

const columns: Column<Plugin>[] = [
  {
    header: "Plugin",
    cell: ({ name, label, description, problem, enabled }) => (
      <Item
        title={<Link href={`/admin/plugins/${name}`}>{label}</Link>}
        badges={problem ? <Badge tone="danger">Set aside</Badge> : !enabled && <Badge>Disabled</Badge>}
      >
        {description}
      </Item>
    ),
  },
  { header: "Tools", kind: "number", cell: ({ tools }) => tools.length },
  { header: "Version", kind: "number", minor: true, cell: ({ version }) => version },
];

export function Plugins() {
  return (
    <Section title="Plugins" description="Those in this build. An account's grants say which of them it can use.">
      <Loaded query={useList("/plugins")} empty={<Empty icon={Puzzle} title="This build has no plugins" />}>
        {(rows) => <Table label="Plugins" columns={columns} rows={rows} rowKey={(row) => row.name} />}
      </Loaded>
    </Section>
  );
}

export function PluginPage({ name }: { name: string }) {
  return (
    <Loaded query={useGet("/plugins")}>
      {({ items }) => {
        const plugin = items.find((other) => other.name === name);
        if (plugin) return <OnePlugin plugin={plugin} />;
        return (
          <Empty
            icon={Puzzle}
            title="There is no such plugin"
            action={<LinkButton href="/admin/plugins">See the plugins</LinkButton>}
          />
        );
      }}
    </Loaded>
  );
}

function OnePlugin({ plugin }: { plugin: Plugin }) {
  const { name, label, description, version, tools, capabilities, problem } = plugin;
  const layers = [usePluginSettings("instance", name), usePluginSettings("defaults", name)];
  const bare = layers.every(({ data }) => data?.declared.length === 0);
  return (
    <>
      <Stack>
        <Trail list="Plugins" href="/admin/plugins" title={label} />
        {problem && <Notice tone="danger">{sentence(problem)}</Notice>}
        <Card>
          <p>{description}</p>
          <Facts
            facts={{
              Version: version,
              Tools: tools.join(", ") || "None",
              Capabilities: capabilities.join(", ") || undefined,
              Settings: bare ? "None" : undefined,
            }}
          />
          <PluginState plugin={plugin} />
        </Card>
      </Stack>
      <PluginForm layer="instance" plugin={name} title="Settings" description="For the whole instance." />
      <PluginForm
        layer="defaults"
        plugin={name}
        title="Defaults for people"
        description="Each person can choose otherwise. Chatbots do not get these."
      />
    </>
  );
}

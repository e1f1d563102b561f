import { Layers, Plus } from "lucide-react";
import { Link } from "wouter";
import { useList, type Preset } from "@/api";
import { plural } from "@/lib/format";
import { Badge, Card, Empty, Item, LinkButton, Loaded, Section, Table, type Column } from "@/ui";
import { grantsOf } from "../Grants";

function summary(preset: Preset): string {
  const { projectIds, models, tools } = grantsOf(preset);
  const some = (grants: string[], noun: string) =>
    grants.includes("*") ? `Every ${noun}` : grants.length === 0 ? `No ${noun}` : grants.join(", ");
  return [plural(projectIds.length, "project"), some(models, "model"), some(tools, "tool")].join(" · ");
}

const columns: Column<Preset>[] = [
  {
    header: "Preset",
    cell: (preset) => (
      <Item
        title={<Link href={`/admin/presets/${preset.id ?? ""}`}>{preset.name}</Link>}
        badges={preset.default && <Badge tone="success">Default</Badge>}
      >
        {summary(preset)}
      </Item>
    ),
  },
];

export function Presets() {
  const create = (
    <LinkButton variant="primary" icon={Plus} href="/admin/presets/new">
      New preset
    </LinkButton>
  );
  const none = (
    <Card>
      <Empty icon={Layers} title="No presets">
        Make one for each kind of person on your team, and change all their access in one place.
      </Empty>
    </Card>
  );
  return (
    <Section title="Presets" description="Bundles of grants and settings that accounts follow." actions={create}>
      <Loaded query={useList("/presets")} empty={none}>
        {(rows) => <Table label="Presets" columns={columns} rows={rows} rowKey={(row) => row.name} />}
      </Loaded>
    </Section>
  );
}

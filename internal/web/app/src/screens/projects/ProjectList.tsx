import { Folder, Plus } from "lucide-react";
import { Link } from "wouter";
import { useMe } from "@/api";
import { useParam } from "@/lib/param";
import { Badge, Card, Checkbox, Empty, Item, Loaded, Opener, Page, Stack, Table, type Column } from "@/ui";
import { NewProject } from "./NewProject";
import { kindOf, Standing } from "./Standing";
import { useProjects, type Listed } from "./useProjects";

const columns: Column<Listed>[] = [
  {
    header: "Project",
    cell: ({ id, name, path, member }) => (
      <Item title={<Link href={`/projects/${id}`}>{name}</Link>} badges={!member && <Badge>Not a member</Badge>}>
        <code>{path}</code>
      </Item>
    ),
  },
  { header: "Kind", minor: true, cell: (project) => <span className="truncate">{kindOf(project)}</span> },
  { header: "State", cell: (project) => <Standing project={project} /> },
];

export function ProjectList() {
  const { admin } = useMe();
  const [all, setAll] = useParam("all");
  const create = (
    <Opener variant="primary" icon={Plus} label="New project">
      {(close) => <NewProject onClose={close} />}
    </Opener>
  );
  const none = (
    <Card>
      <Empty icon={Folder} title="No projects yet">
        A conversation needs one to work in.
      </Empty>
    </Card>
  );
  return (
    <Page title="Projects" description="Where the agent reads files and runs commands." actions={create}>
      <Stack>
        {admin && (
          <Checkbox
            label="Show everyone's projects"
            checked={all !== null}
            onChange={({ target }) => setAll(target.checked ? "true" : null)}
          />
        )}
        <Loaded query={useProjects(all !== null)} empty={none}>
          {(rows) => <Table label="Projects" columns={columns} rows={rows} rowKey={(row) => row.id} />}
        </Loaded>
        <p className="muted">
          To work on your own machine, <Link href="/account/computers">pair a computer</Link>.
        </p>
      </Stack>
    </Page>
  );
}

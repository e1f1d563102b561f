import { Plus } from "lucide-react";
import { Link } from "wouter";
import { useGet, useList, useMe, type User } from "@/api";
import { date } from "@/lib/format";
import { Spent } from "@/screens/usage/Caps";
import { Badge, Item, Loaded, Opener, Section, Table, type Column } from "@/ui";
import { NewUser } from "./NewUser";

export function Standing({ user }: { user: User }) {
  return (
    <>
      {user.id === useMe().id && <Badge>You</Badge>}
      {user.admin && <Badge tone="info">Administrator</Badge>}
      {user.kind === "chatbot" && <Badge>Chatbot</Badge>}
      {user.disabled && <Badge tone="danger">Disabled</Badge>}
    </>
  );
}

export function Users() {
  const presets = useGet("/presets").data?.items;
  const columns: Column<User>[] = [
    {
      header: "Account",
      cell: (user) => (
        <Item title={<Link href={`/admin/users/${user.id}`}>{user.username}</Link>} badges={<Standing user={user} />} />
      ),
    },
    {
      header: "Preset",
      minor: true,
      cell: ({ presetId }) => presets?.find(({ id }) => id === presetId)?.name ?? <span className="muted">None</span>,
    },
    { header: "Created", minor: true, cell: ({ createdAt }) => date(createdAt) },
    { header: "Known cost this month", cell: (user) => <Spent of={user} /> },
  ];
  const create = (
    <Opener variant="primary" icon={Plus} label="New user" disabled={!presets}>
      {(close) => <NewUser presets={presets ?? []} onClose={close} />}
    </Opener>
  );
  return (
    <Section title="Users" description="The people and chatbots that have an account here." actions={create}>
      <Loaded query={useList("/users")}>
        {(rows) => <Table label="Users" columns={columns} rows={rows} rowKey={(row) => row.id} />}
      </Loaded>
    </Section>
  );
}

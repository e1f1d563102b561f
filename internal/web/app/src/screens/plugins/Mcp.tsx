import { Cable, FileUp, Plus } from "lucide-react";
import { useMe } from "@/api";
import { Badge, Button, Card, Confirm, Dialog, Empty, Facts, Item, Loaded, Opener, Page, Row } from "@/ui";
import { pluginApi, usePluginAction, usePluginGet } from "./api";
import { AddServer, ImportServers, servers } from "./McpForms";

interface Server {
  name: string;
  command?: string[];
  url?: string;
  trustReadOnly?: boolean;
  secretNames?: string[];
  tools: string[];
  commands?: string[];
  notes?: string[];
  login?: "needed" | "done";
}

const count = (items: string[] | undefined, noun: string) =>
  `${items?.length ?? 0} ${noun}${items?.length === 1 ? "" : "s"}`;

function Details({ server, onClose }: { server: Server; onClose: () => void }) {
  return (
    <Dialog title={server.name} onClose={onClose}>
      <Facts
        facts={{
          Command: server.command?.join(" "),
          URL: server.url,
          Secrets: server.secretNames?.join(", "),
          Approval: server.trustReadOnly ? "Not for the tools that it calls read-only" : "For every tool",
          Tools: server.tools.map((name) => name.slice(`mcp__${server.name}__`.length)).join(", ") || "None yet",
          Prompts: server.commands?.join(", "),
          Notes: server.notes?.map((note) => <p key={note}>{note}</p>),
        }}
      />
    </Dialog>
  );
}

function Actions({ server }: { server: Server }) {
  const { admin } = useMe();
  const path = { name: server.name };
  const logIn = usePluginAction(() => pluginApi.post<{ url: string }>(`${servers}/{name}/login`, { path }), {
    onSuccess: ({ url }) => location.assign(url),
  });
  const refresh = usePluginAction(() => pluginApi.post(`${servers}/{name}/refresh`, { path }), {
    success: "Server refreshed",
  });
  const remove = usePluginAction(() => pluginApi.delete(`${servers}/{name}`, { path }), {
    inline: true,
    success: "Server removed",
  });
  return (
    <Row>
      {server.login && (
        <Button small busy={logIn.isPending} onClick={() => logIn.mutate()}>
          {server.login === "done" ? "Log in again" : "Log in"}
        </Button>
      )}
      <Opener small label="Details">
        {(close) => <Details server={server} onClose={close} />}
      </Opener>
      {admin && (
        <>
          <Button small busy={refresh.isPending} onClick={() => refresh.mutate()}>
            Refresh
          </Button>
          <Confirm label="Remove" title={`Remove ${server.name}?`} action={remove}>
            Its processes end, and its secrets and all logins to it are deleted.
          </Confirm>
        </>
      )}
    </Row>
  );
}

function Badges({ server: { login, notes } }: { server: Server }) {
  return (
    <>
      {login === "needed" && <Badge tone="warning">Needs your login</Badge>}
      {login === "done" && <Badge tone="success">Logged in</Badge>}
      {notes && <Badge tone="info">{count(notes, "note")}</Badge>}
    </>
  );
}

export default function Mcp() {
  const { admin } = useMe();
  const query = usePluginGet<{ items: Server[] }>(servers);
  const actions = admin && (
    <>
      <Opener icon={FileUp} label="Import">
        {(close) => <ImportServers onClose={close} />}
      </Opener>
      <Opener variant="primary" icon={Plus} label="Add server">
        {(close) => <AddServer onClose={close} />}
      </Opener>
    </>
  );
  return (
    <Page title="MCP servers" description="Further tools, resources and prompts for the agent." actions={actions}>
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={Cable} title="No servers">
              {admin ? "Add one by its command or its URL." : "An administrator can add one, and grant you its tools."}
            </Empty>
          ) : (
            <Card>
              {items.map((server) => (
                <Item
                  key={server.name}
                  title={server.name}
                  badges={<Badges server={server} />}
                  actions={<Actions server={server} />}
                >
                  {count(server.tools, "tool")}, {count(server.commands, "prompt")}
                </Item>
              ))}
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}

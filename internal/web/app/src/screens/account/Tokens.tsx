import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { api, useAction, useList, type Token } from "@/api";
import { date, dateTime } from "@/lib/format";
import {
  Badge,
  Card,
  Checkbox,
  Confirm,
  Empty,
  Field,
  FormDialog,
  Input,
  Item,
  Loaded,
  Opener,
  Section,
  Table,
  type Column,
} from "@/ui";
import { ShownOnce } from "./ShownOnce";

function useTokens(...kinds: Token["kind"][]) {
  const query = useList("/auth/tokens");
  return { ...query, data: query.data?.filter(({ kind }) => kinds.includes(kind)) };
}

function Revoke({ token: { id, name, kind } }: { token: Token }) {
  const login = kind === "login";
  const revoke = useAction(() => api.delete("/auth/tokens/{id}", { path: { id } }), {
    inline: true,
    refresh: ["/auth/tokens"],
    success: login ? "Login ended" : "Token revoked",
  });
  return login ? (
    <Confirm label="End" title="End this login?" action={revoke}>
      That browser is logged out at once. Running turns go on.
    </Confirm>
  ) : (
    <Confirm label="Revoke" title={`Revoke ${name}?`} action={revoke}>
      Whatever uses this token stops working at once.
    </Confirm>
  );
}

const revoking: Column<Token> = {
  header: "Actions",
  kind: "actions",
  cell: (token) => !token.current && <Revoke token={token} />,
};

/** A login is named after its method and its address. */
function loginName({ name }: Token): string {
  const [method = "", address] = name.split(" ");
  const methods: Record<string, string> = { password: "Password", sso: "Single sign-on", setup: "Setup link" };
  return `${methods[method] ?? method}${address ? `, from ${address}` : ""}`;
}

const loginColumns: Column<Token>[] = [
  {
    header: "Login",
    cell: (token) => (
      <Item title={loginName(token)} badges={token.current && <Badge tone="success">This browser</Badge>}>
        {dateTime(token.createdAt)}
      </Item>
    ),
  },
  { header: "Expires", minor: true, cell: ({ expiresAt }) => expiresAt && date(expiresAt) },
  revoking,
];

export function Logins() {
  return (
    <Section title="Logins" description="The browsers that are logged in to your account.">
      <Loaded query={useTokens("login")}>
        {(rows) => <Table label="Logins" columns={loginColumns} rows={rows} rowKey={(row) => row.id} />}
      </Loaded>
    </Section>
  );
}

const tokenColumns: Column<Token>[] = [
  { header: "Name", cell: ({ name }) => <Item title={name} /> },
  {
    header: "Access",
    cell: ({ kind }) => (kind === "advisor" ? <Badge tone="info">Read only</Badge> : <Badge>Full</Badge>),
  },
  { header: "Created", minor: true, cell: ({ createdAt }) => date(createdAt) },
  revoking,
];

export function Tokens() {
  const create = (
    <Opener variant="primary" icon={Plus} label="New token">
      {(close) => <NewToken onClose={close} />}
    </Opener>
  );
  const none = (
    <Card>
      <Empty icon={KeyRound} title="No tokens">
        A token lets a script or the command line act as you.
      </Empty>
    </Card>
  );
  return (
    <Section
      title="API tokens"
      description="For scripts and the command line. Each works until you revoke it."
      actions={create}
    >
      <Loaded query={useTokens("api", "advisor")} empty={none}>
        {(rows) => <Table label="Tokens" columns={tokenColumns} rows={rows} rowKey={(row) => row.id} />}
      </Loaded>
    </Section>
  );
}

function NewToken({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const [readOnly, setReadOnly] = useState(false);
  const create = useAction(() => api.post("/auth/tokens", { body: { name, kind: readOnly ? "advisor" : "api" } }), {
    inline: true,
    refresh: ["/auth/tokens"],
  });
  if (create.data) {
    return (
      <ShownOnce title="Copy your token" label="Token" text={create.data.token} onClose={onClose}>
        Send it as <code>Authorization: Bearer TOKEN</code>, or put it in <code>ELOWEN_TOKEN</code>.
      </ShownOnce>
    );
  }
  return (
    <FormDialog title="New token" action={create} submit="Create token" onSubmit={create.mutate} onClose={onClose}>
      <Field label="Name" hint="Say what will use it.">
        <Input required value={name} onChange={({ target }) => setName(target.value)} />
      </Field>
      <Checkbox
        label="Read only"
        hint="It can change nothing. You can have one such token."
        checked={readOnly}
        onChange={({ target }) => setReadOnly(target.checked)}
      />
    </FormDialog>
  );
}

import { useState, type ReactNode } from "react";
import { api, useAction, useGet, useMe, type DeviceLogin } from "@/api";
import { useParam } from "@/lib/param";
import { Button, Card, ErrorNotice, Facts, Field, Form, Input, LinkButton, Loading, Notice, Solo } from "@/ui";
import styles from "./Device.module.css";

/** Where a person approves or denies `elowen login`. */
export default function Device() {
  const [code, setCode] = useParam("code");
  const path = { id: code ?? "" };
  const login = useGet("/auth/device/codes/{id}", { path }, { enabled: !!code });
  const decide = useAction((approve: boolean) => api.post("/auth/device/codes/{id}", { path, body: { approve } }), {
    inline: true,
  });

  if (decide.isSuccess) return <Decided approved={decide.variables} />;
  if (login.data && !login.error) {
    return (
      <Request login={login.data}>
        <ErrorNotice error={decide.error} />
        <div className={styles.answers}>
          {[false, true].map((approve) => (
            <Button
              key={String(approve)}
              variant={approve ? "primary" : "secondary"}
              busy={decide.isPending && decide.variables === approve}
              onClick={() => decide.mutate(approve)}
            >
              {approve ? "Approve" : "Deny"}
            </Button>
          ))}
        </div>
      </Request>
    );
  }
  if (login.isLoading) return <Loading />;
  return (
    <EnterCode
      initial={code ?? ""}
      error={login.error}
      onSubmit={(typed) => (typed === code ? void login.refetch() : setCode(typed))}
    />
  );
}

function EnterCode({
  initial,
  error,
  onSubmit,
}: {
  initial: string;
  error: unknown;
  onSubmit: (code: string) => void;
}) {
  const [code, setCode] = useState(initial);
  return (
    <Solo
      title="Log in a command line"
      description={
        <>
          Type the code that <code>elowen login</code> shows in your terminal.
        </>
      }
    >
      <Form
        wide
        action={{ isPending: false, error }}
        submit="Continue"
        onSubmit={() => onSubmit(code.replace(/\s/g, ""))}
      >
        <Field label="Code">
          <Input
            required
            autoFocus
            autoComplete="off"
            autoCapitalize="characters"
            spellCheck={false}
            placeholder="XXXX-XXXX-XXXX"
            className={styles.code}
            value={code}
            onChange={({ target }) => setCode(target.value)}
          />
        </Field>
      </Form>
    </Solo>
  );
}

function Request({ login: { userCode, name, address }, children }: { login: DeviceLogin; children: ReactNode }) {
  const { username } = useMe();
  return (
    <Solo title="Approve this login?" description="Check that your terminal shows the same code.">
      <Card>
        <p className={styles.code}>{userCode}</p>
        <Facts facts={{ "Calls itself": name, From: address, "Logs in as": username }} />
      </Card>
      <Notice tone="warning">
        <strong>Approve only a login that you have just started yourself.</strong> It can do all that your account can.
        If someone sent you this link or code, deny it.
      </Notice>
      {children}
    </Solo>
  );
}

function Decided({ approved }: { approved: boolean }) {
  return approved ? (
    <Solo title="Login approved" description="Go back to your terminal. You can revoke this login among your tokens.">
      <LinkButton href="/account/computers">See your computers</LinkButton>
    </Solo>
  ) : (
    <Solo title="Login denied" description="That command line got no access, and its code no longer works.">
      <LinkButton href="/">Go home</LinkButton>
    </Solo>
  );
}

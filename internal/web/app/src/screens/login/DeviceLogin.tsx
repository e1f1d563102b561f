import { api, useAction, useGet, useMe } from "@/api";
import { useParam } from "@/lib/param";
import { Button, Card, Form, LinkButton, Loaded, Notice, Solo } from "@/ui";
import styles from "./DeviceLogin.module.css";

/** The page behind the link that `elowen login` prints. */
export function DeviceLogin() {
  const { username } = useMe();
  const [code] = useParam("code");
  const path = { id: code || "none" };
  const login = useGet("/auth/device/codes/{id}", { path });
  const decide = useAction((approve: boolean) => api.post("/auth/device/codes/{id}", { path, body: { approve } }), {
    inline: true,
  });

  if (decide.isSuccess) {
    const description = decide.variables ? "You can go back to your terminal." : "It has no access to your account.";
    return (
      <Solo title={decide.variables ? "Approved" : "Denied"} description={description}>
        <LinkButton href="/">Open Elowen</LinkButton>
      </Solo>
    );
  }
  return (
    <Solo title="Log in a terminal?" description={`It will be able to do all that ${username} can.`}>
      <Loaded query={login}>
        {({ userCode, name, address }) => (
          <Form
            wide
            action={decide}
            submit="Approve"
            onSubmit={() => decide.mutate(true)}
            buttons={<Button onClick={() => decide.mutate(false)}>Deny</Button>}
          >
            <Card>
              <div className={styles.request}>
                <code>{userCode}</code>
                <p className="muted">
                  “{name}”, from {address}
                </p>
              </div>
            </Card>
            <Notice tone="warning">
              Approve only if you began this login yourself, and your terminal shows this code.
            </Notice>
          </Form>
        )}
      </Loaded>
    </Solo>
  );
}

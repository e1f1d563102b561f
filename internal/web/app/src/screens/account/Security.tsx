import { api, useAction, useGet, useMe, type LoginMethods } from "@/api";
import { useFields } from "@/lib/fields";
import { keepPlace } from "@/lib/place";
import { Badge, Button, Card, Confirm, Field, FormDialog, Input, Item, Loaded, Opener, Section } from "@/ui";
import { Logins } from "./Tokens";
import { TwoFactor } from "./TwoFactor";

export function Security() {
  return (
    <>
      <Section title="How you log in">
        <Loaded query={useGet("/auth/methods")}>
          {(methods) => (
            <Card>
              <Password set={methods.password} />
              <TwoFactor methods={methods} />
              <SingleSignOn methods={methods} />
            </Card>
          )}
        </Loaded>
      </Section>
      <Logins />
    </>
  );
}

function Password({ set }: { set: boolean }) {
  if (!set) return <Item title="Password">You have none. An administrator can set one.</Item>;
  const change = (
    <Opener small label="Change password">
      {(close) => <PasswordDialog onClose={close} />}
    </Opener>
  );
  return (
    <Item title="Password" actions={change}>
      Changing it ends your other logins.
    </Item>
  );
}

function PasswordDialog({ onClose }: { onClose: () => void }) {
  const { values, bind } = useFields({ current: "", password: "", repeated: "" });
  const change = useAction(
    async () => {
      const { repeated, ...body } = values;
      if (body.password !== repeated) throw new Error("the two new passwords differ");
      await api.post("/auth/password", { body });
    },
    { inline: true, refresh: ["/auth/tokens"], success: "Password changed", onSuccess: onClose },
  );
  return (
    <FormDialog
      title="Change your password"
      description="Your other logins end. API tokens keep working until you revoke them."
      action={change}
      submit="Change password"
      onSubmit={change.mutate}
      onClose={onClose}
    >
      <input hidden readOnly autoComplete="username" value={useMe().username} />
      <Field label="Current password">
        <Input required type="password" autoComplete="current-password" {...bind("current")} />
      </Field>
      <Field label="New password" hint="At least 8 characters.">
        <Input required type="password" autoComplete="new-password" {...bind("password")} />
      </Field>
      <Field label="Repeat the new password">
        <Input required type="password" autoComplete="new-password" {...bind("repeated")} />
      </Field>
    </FormDialog>
  );
}

function SingleSignOn({ methods: { identities } }: { methods: LoginMethods }) {
  const enabled = useGet("/auth/sso").data?.enabled;
  const link = useAction(() => api.post("/auth/sso/link"), {
    onSuccess: ({ url }) => {
      keepPlace();
      location.assign(url);
    },
  });
  const unlink = useAction(() => api.delete("/auth/sso/link"), {
    inline: true,
    refresh: ["/auth/methods"],
    success: "Identity unlinked",
  });
  if (!enabled) return null;
  if (identities.length === 0) {
    const button = (
      <Button small busy={link.isPending} onClick={() => link.mutate()}>
        Link identity
      </Button>
    );
    return (
      <Item title="Single sign-on" actions={button}>
        Log in through your organization's identity provider.
      </Item>
    );
  }
  const button = (
    <Confirm label="Unlink" title="Unlink your identity?" action={unlink}>
      It will no longer lead to this account.
    </Confirm>
  );
  return (
    <Item title="Single sign-on" badges={<Badge tone="success">Linked</Badge>} actions={button}>
      {identities.map(({ issuer }) => issuer).join(", ")}
    </Item>
  );
}

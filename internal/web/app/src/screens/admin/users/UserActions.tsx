import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { api, useAction, type User } from "@/api";
import type { Route } from "@/api/client";
import { Spent } from "@/screens/usage/Caps";
import { Button, Card, Confirm, Field, FormDialog, Input, Item, LinkButton, Opener } from "@/ui";
import { CapDialog } from "../Cap";

export const showingUsers: Route<"get">[] = ["/users", "/users/{id}", "/me"];

const changing = (success: string) => ({ inline: true, refresh: showingUsers, success });

export function UserActions({ user }: { user: User }) {
  return (
    <Card>
      <Item title="Known cost this month" actions={<SpendButtons user={user} />}>
        <Spent of={user} />
        {user.monthlyCap === null && ", with no cap"}
      </Item>
      {user.kind === "person" && (
        <Item title="Login" actions={<LoginButtons user={user} />}>
          For a forgotten password or a lost phone.
        </Item>
      )}
      <Item title="Account" actions={<AccountButtons user={user} />}>
        {user.disabled ? "Disabled: it cannot log in, and does no work." : "Disabling can be undone. Deleting cannot."}
      </Item>
    </Card>
  );
}

function SpendButtons({ user: { id, username, monthlyCap } }: { user: User }) {
  const reset = useAction(() => api.post("/users/{id}/reset-spend", { path: { id } }), changing("Spend reset"));
  return (
    <>
      <LinkButton small variant="ghost" href={`/usage?account=${id}`}>
        See usage
      </LinkButton>
      <Opener small label="Set cap">
        {(close) => (
          <CapDialog
            name={username}
            description="At the cap, turns fail until the next month. A capped account cannot use a model whose price is unknown."
            cap={monthlyCap}
            write={(monthlyCap) => api.patch("/users/{id}", { path: { id }, body: { monthlyCap } })}
            onClose={close}
          />
        )}
      </Opener>
      <Confirm harmless label="Reset spend" title={`Reset the spend of ${username}?`} action={reset}>
        The month starts again from zero, as far as the cap goes. Usage reports keep everything.
      </Confirm>
    </>
  );
}

function LoginButtons({ user }: { user: User }) {
  const reset = useAction(
    () => api.delete("/users/{id}/totp", { path: { id: user.id } }),
    changing("Two-factor login reset"),
  );
  return (
    <>
      <Opener small label="Set password">
        {(close) => <PasswordDialog user={user} onClose={close} />}
      </Opener>
      <Confirm label="Reset two-factor" title={`Reset the two-factor login of ${user.username}?`} action={reset}>
        It is turned off, and all their logins end.
      </Confirm>
    </>
  );
}

function PasswordDialog({ user: { id, username }, onClose }: { user: User; onClose: () => void }) {
  const [password, setPassword] = useState("");
  const save = useAction(() => api.put("/users/{id}/password", { path: { id }, body: { password } }), {
    ...changing("Password set"),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title={`Set the password of ${username}`}
      description="All their logins end. Their API tokens keep working."
      action={save}
      submit="Set password"
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <Field label="New password" hint="At least 8 characters.">
        <Input
          required
          type="password"
          autoComplete="new-password"
          value={password}
          onChange={({ target }) => setPassword(target.value)}
        />
      </Field>
    </FormDialog>
  );
}

function AccountButtons({ user: { id, username, disabled } }: { user: User }) {
  const change = (disabled: boolean) => api.patch("/users/{id}", { path: { id }, body: { disabled } });
  const disable = useAction(() => change(true), changing("Account disabled"));
  const enable = useAction(() => change(false), { refresh: showingUsers, success: "Account enabled" });
  const remove = useAction(() => api.delete("/users/{id}", { path: { id } }), {
    ...changing("Account deleted"),
    refresh: ["/users", "/me"],
    onSuccess: () => navigate("/admin/users", { replace: true }),
  });
  return (
    <>
      {disabled ? (
        <Button small busy={enable.isPending} onClick={() => enable.mutate()}>
          Enable
        </Button>
      ) : (
        <Confirm label="Disable" title={`Disable ${username}?`} action={disable}>
          Their logins and tokens stop working, and their running work stops.
        </Confirm>
      )}
      <Confirm label="Delete" title={`Delete ${username}?`} action={remove}>
        Their conversations, files and secrets are deleted for good, with the personal projects that nobody else uses.
        Usage and audit records stay.
      </Confirm>
    </>
  );
}

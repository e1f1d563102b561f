import { useState } from "react";
import { api, hasCode, useAction } from "@/api";
import { Steps } from "@/screens/welcome/Steps";
import { Field, Form, Input, LinkButton, Solo } from "@/ui";

/** The page behind the link that the daemon prints on first boot. */
export function ChoosePassword() {
  const token = location.hash.slice(1);
  const [password, setPassword] = useState("");
  const [repeated, setRepeated] = useState("");
  const choose = useAction(
    async () => {
      if (password !== repeated) throw new Error("the two passwords differ");
      await api.post("/auth/setup", { body: { token, password } });
    },
    { inline: true, onSuccess: () => location.replace("/welcome") },
  );

  if (!token || hasCode(choose.error, "invalid_token")) {
    return (
      <Solo
        title="This link does not work"
        description="It has been used, has expired or was cut short. If you have chosen a password, log in with it."
      >
        <LinkButton variant="primary" href="/">
          Log in
        </LinkButton>
      </Solo>
    );
  }
  return (
    <Solo
      title="Welcome to Elowen"
      description="Choose a password for the first account."
      above={<Steps current="Password" />}
    >
      <Form wide action={choose} submit="Continue" onSubmit={choose.mutate}>
        <Field label="Username">
          <Input readOnly autoComplete="username" value="admin" />
        </Field>
        <Field label="Password" hint="At least 8 characters.">
          <Input
            required
            autoFocus
            type="password"
            autoComplete="new-password"
            value={password}
            onChange={(event) => setPassword(event.target.value)}
          />
        </Field>
        <Field label="Repeat the password">
          <Input
            required
            type="password"
            autoComplete="new-password"
            value={repeated}
            onChange={(event) => setRepeated(event.target.value)}
          />
        </Field>
      </Form>
    </Solo>
  );
}

import { KeyRound } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { api, hasCode, urlOf, useAction, useGet } from "@/api";
import { keepPlace } from "@/lib/place";
import { Field, Form, Input, LinkButton, Solo } from "@/ui";
import { SecondFactor } from "./SecondFactor";

// Loading the page anew drops all that it holds of an earlier account.
const enter = () => location.reload();

export function Login() {
  const [search] = useSearchParams();
  const [username, setUsername] = useState("");
  const [password, setPassword] = useState("");
  const sso = useGet("/auth/sso");
  const send = (code?: string) => api.post("/auth/login", { body: { username: username.trim(), password, code } });
  const logIn = useAction(() => send(), { inline: true, onSuccess: enter });

  if (search.get("sso") === "totp_required") {
    const leave = () => location.replace("/");
    return (
      <SecondFactor send={(code) => api.post("/auth/sso/code", { body: { code } })} onDone={leave} onBack={leave} />
    );
  }
  if (hasCode(logIn.error, "totp_required")) return <SecondFactor send={send} onDone={enter} onBack={logIn.reset} />;
  return (
    <Solo title="Log in to Elowen">
      <Form wide action={logIn} submit="Log in" onSubmit={logIn.mutate}>
        <Field label="Username">
          <Input
            required
            autoFocus
            autoComplete="username"
            autoCapitalize="none"
            value={username}
            onChange={(event) => setUsername(event.target.value)}
          />
        </Field>
        <Field label="Password">
          <Input
            required
            type="password"
            autoComplete="current-password"
            value={password}
            onChange={(event) => setPassword(event.target.value)}
          />
        </Field>
      </Form>
      {sso.data?.enabled && (
        <LinkButton icon={KeyRound} href={urlOf("/auth/sso/start")} onClick={keepPlace}>
          Use single sign-on
        </LinkButton>
      )}
    </Solo>
  );
}

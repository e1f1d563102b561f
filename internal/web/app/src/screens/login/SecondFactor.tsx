import { useState } from "react";
import { useAction } from "@/api";
import { Button, Field, Form, Input, Solo } from "@/ui";

interface Props {
  send: (code: string) => Promise<unknown>;
  onDone: () => void;
  onBack: () => void;
}

export function SecondFactor({ send, onDone, onBack }: Props) {
  const [recovery, setRecovery] = useState(false);
  const [code, setCode] = useState("");
  const verify = useAction(() => send(code.replace(/\s/g, "")), { inline: true, onSuccess: onDone });

  function switchKind() {
    setRecovery(!recovery);
    setCode("");
    verify.reset();
  }
  const description = recovery
    ? "Enter one of the codes that you saved when you turned on two-factor login. Each works once."
    : "Enter the six digits from your authenticator app.";
  return (
    <Solo title="Two-factor login" description={description}>
      <Form wide action={verify} submit="Verify" onSubmit={verify.mutate}>
        <Field key={String(recovery)} label={recovery ? "Recovery code" : "Code"}>
          <Input
            required
            autoFocus
            autoComplete="one-time-code"
            autoCapitalize="none"
            inputMode={recovery ? "text" : "numeric"}
            value={code}
            onChange={(event) => setCode(event.target.value)}
          />
        </Field>
      </Form>
      <Button onClick={switchKind}>{recovery ? "Use the authenticator app" : "Use a recovery code"}</Button>
      <Button variant="ghost" onClick={onBack}>
        Back
      </Button>
    </Solo>
  );
}

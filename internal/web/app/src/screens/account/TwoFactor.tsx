import { QRCodeSVG } from "qrcode.react";
import { useState } from "react";
import { api, useAction, type Enrolment, type LoginMethods } from "@/api";
import { plural } from "@/lib/format";
import { Badge, Button, Field, FormDialog, Input, Item, Opener, Snippet } from "@/ui";
import styles from "./Account.module.css";
import { ShownOnce } from "./ShownOnce";

const bare = (code: string) => code.replace(/\s/g, "");

export function TwoFactor({ methods: { totp, recoveryCodesLeft } }: { methods: LoginMethods }) {
  const begin = useAction(() => api.post("/auth/totp"));
  const button = totp ? (
    <Opener small label="Turn off">
      {(close) => <Disable onClose={close} />}
    </Opener>
  ) : (
    <Button small busy={begin.isPending} onClick={() => begin.mutate()}>
      Turn on
    </Button>
  );
  return (
    <Item
      title="Two-factor login"
      badges={totp ? <Badge tone="success">On</Badge> : <Badge>Off</Badge>}
      actions={button}
    >
      {totp
        ? `${plural(recoveryCodesLeft, "recovery code")} left.`
        : "Ask for a code from an authenticator app at each login."}
      {begin.data && <Enrol enrolment={begin.data} onClose={begin.reset} />}
    </Item>
  );
}

function Enrol({ enrolment: { secret, uri }, onClose }: { enrolment: Enrolment; onClose: () => void }) {
  const [code, setCode] = useState("");
  const confirm = useAction(() => api.post("/auth/totp/confirm", { body: { code: bare(code) } }), {
    inline: true,
    refresh: ["/auth/methods"],
  });
  if (confirm.data) {
    return (
      <ShownOnce
        title="Save your recovery codes"
        label="Recovery codes"
        text={confirm.data.recoveryCodes.join("\n")}
        onClose={onClose}
      >
        Two-factor login is on. If you lose your phone, each of these stands in for a code once.
      </ShownOnce>
    );
  }
  return (
    <FormDialog
      title="Turn on two-factor login"
      description="Scan this with an authenticator app, or type the key into it."
      action={confirm}
      submit="Turn on"
      onSubmit={confirm.mutate}
      onClose={onClose}
    >
      <QRCodeSVG role="img" aria-label="QR code" className={styles.qr} value={uri} size={196} marginSize={4} />
      <Snippet label="Key" text={secret} />
      <Field label="Code from the app">
        <Input
          required
          autoFocus
          inputMode="numeric"
          autoComplete="one-time-code"
          value={code}
          onChange={({ target }) => setCode(target.value)}
        />
      </Field>
    </FormDialog>
  );
}

function Disable({ onClose }: { onClose: () => void }) {
  const [code, setCode] = useState("");
  const disable = useAction(() => api.post("/auth/totp/disable", { body: { code: bare(code) } }), {
    inline: true,
    refresh: ["/auth/methods"],
    success: "Two-factor login is off",
    onSuccess: onClose,
  });
  return (
    <FormDialog
      danger
      title="Turn off two-factor login?"
      action={disable}
      submit="Turn off"
      onSubmit={disable.mutate}
      onClose={onClose}
    >
      <Field label="Code" hint="From your authenticator app, or a recovery code.">
        <Input required autoComplete="one-time-code" value={code} onChange={({ target }) => setCode(target.value)} />
      </Field>
    </FormDialog>
  );
}

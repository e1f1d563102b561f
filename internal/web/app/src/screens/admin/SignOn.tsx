import { api, urlOf, useAction, useGet, type InstanceSettings, type Sso } from "@/api";
import { DraftForm } from "@/settings/DraftForm";
import { SettingFields } from "@/settings/SettingFields";
import type { Spec } from "@/settings/specs";
import { useDraft } from "@/settings/useDraft";
import { Badge, Card, Columns, Confirm, Field, Input, Item, Loaded, Notice, Section, Snippet } from "@/ui";
import { useProjectChoices } from "./catalog";
import { useInstanceDraft } from "./Settings";

export function SignOn() {
  const status = useGet("/auth/sso");
  const enabled = !!status.data?.enabled;
  const provider = useGet("/sso", {}, { enabled });
  const remove = useAction(() => api.delete("/sso"), {
    inline: true,
    refresh: ["/auth/sso"],
    success: "Single sign-on is off",
  });
  const actions = enabled ? (
    <>
      <Badge tone="success">On</Badge>
      <Confirm label="Turn off" title="Turn off single sign-on?" action={remove}>
        People without a password can no longer log in. Those who are logged in stay so.
      </Confirm>
    </>
  ) : (
    status.data && <Badge>Off</Badge>
  );
  return (
    <>
      <Section
        title="Single sign-on"
        description="Through any OpenID Connect provider, Microsoft Entra included."
        actions={actions}
      >
        {enabled ? (
          <Loaded query={provider}>{(saved) => <Connection saved={saved} />}</Loaded>
        ) : (
          <Loaded query={status}>{() => <Connection />}</Loaded>
        )}
      </Section>
      <Section
        title="New accounts"
        description="What someone gets who signs in for the first time. With no project, they are refused."
      >
        <Loaded query={useGet("/settings")}>{(settings) => <Newcomers settings={settings} />}</Loaded>
      </Section>
    </>
  );
}

function Connection({ saved }: { saved?: Sso }) {
  const draft = useDraft({
    saved: { issuer: saved?.issuer ?? "", clientId: saved?.clientId ?? "", clientSecret: "" },
    write: ({ values: { issuer, clientId, clientSecret } }) =>
      api.put("/sso", {
        body: { issuer: issuer.trim(), clientId: clientId.trim(), clientSecret: clientSecret.trim() },
      }),
    refresh: ["/auth/sso", "/sso"],
    success: "Single sign-on saved",
  });
  return (
    <DraftForm draft={draft} submit={saved ? "Save" : "Turn on"}>
      <Card>
        <Item title="Redirect URI">Register Elowen at the provider as a web application, with this address.</Item>
        <Snippet label="Redirect URI" text={saved?.redirectUri ?? location.origin + urlOf("/auth/sso/callback")} />
        <Field label="Issuer" hint="For Entra: https://login.microsoftonline.com/TENANT-ID/v2.0">
          <Input required type="url" placeholder="https://id.example.com" {...draft.bind("issuer")} />
        </Field>
        <Columns>
          <Field label="Client id">
            <Input required autoComplete="off" spellCheck={false} {...draft.bind("clientId")} />
          </Field>
          <Field label="Client secret">
            <Input
              required={!saved}
              type="password"
              autoComplete="new-password"
              placeholder={saved && "Stored. Type to replace it"}
              {...draft.bind("clientSecret")}
            />
          </Field>
        </Columns>
      </Card>
    </DraftForm>
  );
}

function Newcomers({ settings }: { settings: InstanceSettings }) {
  const draft = useInstanceDraft(settings);
  const specs: Spec[] = [
    {
      name: "ssoDefaultProjects",
      type: "any",
      label: "Projects to join",
      choices: useProjectChoices(settings.values.ssoDefaultProjects ?? []),
    },
    {
      name: "ssoNewPersonalProject",
      type: "boolean",
      label: "Make a personal project",
      hint: "One for each new account.",
    },
  ];
  const open = !!draft.values.ssoNewPersonalProject || !!(draft.values.ssoDefaultProjects as string[] | null)?.length;
  return (
    <DraftForm draft={draft}>
      <Card>
        <SettingFields specs={specs} fields={draft} />
        {open && (
          <Notice tone="warning">
            Anyone whom the provider admits gets an account, with no spend cap until you set one.
          </Notice>
        )}
      </Card>
    </DraftForm>
  );
}

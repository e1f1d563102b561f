import { api, useGet, type User } from "@/api";
import { DraftForm } from "@/settings/DraftForm";
import { AccountPluginForms } from "@/settings/PluginForm";
import { useDraft } from "@/settings/useDraft";
import { Card, Loaded, Section, Stack, Switch } from "@/ui";
import { GrantFields, grantsOf } from "../Grants";
import { Trail } from "../Trail";
import { PresetField } from "./PresetField";
import { showingUsers, UserActions } from "./UserActions";
import { Standing } from "./Users";

export function UserPage({ id }: { id: string }) {
  return (
    <Loaded query={useGet("/users/{id}", { path: { id } })}>
      {(user) => (
        <>
          <Stack>
            <Trail list="Users" href="/admin/users" title={user.username}>
              <Standing user={user} />
            </Trail>
            <UserActions user={user} />
          </Stack>
          <Access user={user} />
          {user.kind === "chatbot" && <AccountPluginForms key={user.plugins.join()} chatbotId={id} />}
        </>
      )}
    </Loaded>
  );
}

function Access({ user }: { user: User }) {
  const presets = useGet("/presets").data?.items ?? [];
  const draft = useDraft({
    saved: { admin: user.admin, presetId: user.presetId ?? "", ...grantsOf(user) },
    revision: user.revision,
    write: ({ changes: { admin, presetId, ...grants }, values, revision }) => {
      // A list that is edited by hand detaches the account by itself.
      const byHand = !values.presetId && Object.keys(grants).length > 0;
      return api.patch("/users/{id}", {
        path: { id: user.id },
        body: { revision, admin, ...(byHand ? grants : { presetId }) },
      });
    },
    refresh: [...showingUsers, "/models", "/projects"],
    success: "Access saved",
  });
  const { presetId, admin } = draft.values;
  const chosen = presets.find(({ id }) => id === presetId && id !== user.presetId);
  const shown = presetId ? grantsOf(chosen ?? user) : draft.values;
  return (
    <Section title="Access" description="A change holds from the next call, even within a running turn.">
      <DraftForm draft={draft}>
        {user.kind === "person" && (
          <Card>
            <Switch
              label="Administrator"
              hint="Can change everything here, and run tools on the server itself. Grants still apply."
              checked={admin}
              onChange={(admin) => draft.set({ admin })}
            />
            {presets.length > 0 && (
              <PresetField
                presets={presets}
                hint={presetId && "The lists below follow the preset."}
                {...draft.bind("presetId")}
              />
            )}
          </Card>
        )}
        <fieldset disabled={!!presetId}>
          <Stack>
            <GrantFields values={shown} set={draft.set} memberOf={user.projectIds} />
          </Stack>
        </fieldset>
      </DraftForm>
    </Section>
  );
}

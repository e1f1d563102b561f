import { api, useAction, useGet, useMe, type PersonalSettings } from "@/api";
import { useStore } from "@/lib/store";
import { theme } from "@/lib/theme";
import { DraftForm } from "@/settings/DraftForm";
import { AccountPluginForms } from "@/settings/PluginForm";
import { SettingFields } from "@/settings/SettingFields";
import { filled, layeredSpecs } from "@/settings/specs";
import { useDraft } from "@/settings/useDraft";
import { Card, Checkbox, Confirm, Loaded, Notice, Section, Textarea } from "@/ui";
import styles from "./Account.module.css";

export function Preferences() {
  return (
    <>
      <Instructions />
      <Section title="Personal settings" description="These come before your preset's and the instance's.">
        <Loaded query={useGet("/me/settings")}>{(settings) => <Personal settings={settings} />}</Loaded>
      </Section>
      <Themes />
      <AccountPluginForms />
    </>
  );
}

function Instructions() {
  const draft = useDraft({
    saved: { instructions: useMe().instructions },
    write: ({ values }) => api.patch("/me", { body: values }),
    refresh: ["/me"],
    success: "Instructions saved",
  });
  return (
    <Section title="Instructions" description="What the agent is told in each of your conversations.">
      <DraftForm draft={draft}>
        <Textarea
          rows={5}
          aria-label="Your instructions"
          placeholder="For example: Keep answers short. Run the tests before you say that something works."
          {...draft.bind("instructions")}
        />
      </DraftForm>
    </Section>
  );
}

function Personal({ settings: { values, effective, revision, unreadable } }: { settings: PersonalSettings }) {
  const models = useGet("/models").data?.items.map(({ id, name = id }) => ({ value: name, label: name })) ?? [];
  const specs = layeredSpecs(models, (name) =>
    name in values || !effective[name] ? "Default" : `Default (${effective[name] as string})`,
  );
  const draft = useDraft({
    saved: filled(specs, values),
    revision,
    write: ({ changes, revision }) => api.patch("/me/settings", { body: { values: changes, revision } }),
    refresh: ["/me/settings", "/models"],
    success: "Settings saved",
  });
  const reset = useAction(() => api.post("/me/settings/reset", { body: { revision } }), {
    inline: true,
    refresh: ["/me/settings"],
  });
  const resetting = (
    <Confirm label="Reset" title="Reset your settings?" action={reset}>
      All your personal settings are dropped. Your instructions stay.
    </Confirm>
  );
  return (
    <>
      {!!unreadable?.length && (
        <Notice tone="warning" action={resetting}>
          These stored settings cannot be read, and are passed over: {unreadable.join(", ")}.
        </Notice>
      )}
      <DraftForm draft={draft}>
        <Card>
          <SettingFields specs={specs} fields={draft} />
        </Card>
      </DraftForm>
    </>
  );
}

const themes = [
  ["system", "System"],
  ["light", "Light"],
  ["dark", "Dark"],
] as const;

function Themes() {
  const chosen = useStore(theme);
  return (
    <Section title="Theme" description="For this browser.">
      <div role="radiogroup" aria-label="Theme" className={styles.themes}>
        {themes.map(([value, label]) => (
          <Checkbox
            key={value}
            type="radio"
            name="theme"
            label={label}
            checked={value === chosen}
            onChange={() => theme.set(value)}
          />
        ))}
      </div>
    </Section>
  );
}

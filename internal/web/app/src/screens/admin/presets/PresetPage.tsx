import { Layers } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { api, useAction, useGet, type Preset } from "@/api";
import { DraftForm } from "@/settings/DraftForm";
import { SettingFields } from "@/settings/SettingFields";
import { layeredSpecs, type Values } from "@/settings/specs";
import { useDraft } from "@/settings/useDraft";
import { Card, Confirm, Empty, Field, Input, Item, LinkButton, Loaded, Stack, Switch } from "@/ui";
import { useModelChoices } from "../catalog";
import { GrantFields, grantsOf } from "../Grants";
import { Trail } from "../Trail";
import { showingUsers } from "../users/UserActions";

const blank: Preset = { name: "", plugins: ["*"], models: ["*"] };
const list = "/admin/presets";

export function PresetPage({ id }: { id: string }) {
  return (
    <Loaded query={useGet("/presets")}>
      {({ items }) => {
        const preset = id === "new" ? blank : items.find((other) => other.id === id);
        if (preset) return <Editor preset={preset} />;
        return (
          <Empty
            icon={Layers}
            title="There is no such preset"
            action={<LinkButton href={list}>See the presets</LinkButton>}
          />
        );
      }}
    </Loaded>
  );
}

const onlySet = (values: Values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null));

function Editor({ preset }: { preset: Preset }) {
  const { id } = preset;
  const draft = useDraft({
    saved: { name: preset.name, default: !!preset.default, settings: preset.settings ?? {}, ...grantsOf(preset) },
    revision: preset.revision,
    write: ({ values, revision }) =>
      id
        ? api.put("/presets/{id}", { path: { id }, body: { ...values, revision } })
        : api.post("/presets", { body: values }),
    refresh: ["/presets", "/models", "/projects", ...showingUsers],
    success: "Preset saved",
    onSuccess: () => navigate(list),
  });
  const { settings } = draft.values;
  const specs = layeredSpecs(useModelChoices(), () => "The instance's");
  return (
    <Stack>
      <Trail list="Presets" href={list} title={id ? preset.name : "New preset"} />
      <DraftForm draft={draft} submit={id ? "Save" : "Create preset"}>
        <Card>
          <Field label="Name">
            <Input required {...draft.bind("name")} />
          </Field>
          <Switch
            label="Default"
            hint="New people start with this preset."
            checked={draft.values.default}
            onChange={(on) => draft.set({ default: on })}
          />
        </Card>
        <GrantFields values={draft.values} set={draft.set} memberOf={grantsOf(preset).projectIds} />
        <Card>
          <SettingFields
            specs={specs}
            fields={{ values: settings, set: (more) => draft.set({ settings: onlySet({ ...settings, ...more }) }) }}
          />
        </Card>
      </DraftForm>
      {id && <Delete id={id} name={preset.name} />}
    </Stack>
  );
}

function Delete({ id, name }: { id: string; name: string }) {
  const remove = useAction(
    async () => {
      await api.delete("/presets/{id}", { path: { id } });
      navigate(list, { replace: true });
    },
    { inline: true, refresh: ["/presets", ...showingUsers], success: "Preset deleted" },
  );
  const effect = "Its accounts keep their grants, and lose its settings.";
  const button = (
    <Confirm label="Delete" title={`Delete ${name}?`} action={remove}>
      {effect}
    </Confirm>
  );
  return (
    <Card>
      <Item title="Delete this preset" actions={button}>
        {effect}
      </Item>
    </Card>
  );
}

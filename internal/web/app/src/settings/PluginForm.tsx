import { api, hasCode, useGet, type PluginSettings, type Setting } from "@/api";
import { Card, ErrorNotice, Notice, Section } from "@/ui";
import { DraftForm } from "./DraftForm";
import { SettingFields } from "./SettingFields";
import { filled, type Spec } from "./specs";
import { useDraft } from "./useDraft";

const routes = {
  instance: "/settings/plugins/{name}",
  defaults: "/settings/plugins/{name}/defaults",
  own: "/me/settings/plugins/{name}",
  chatbot: "/users/{id}/settings/plugins/{name}",
} as const;

interface Props {
  layer: keyof typeof routes;
  plugin: string;
  /** The chatbot's, for that layer. */
  accountId?: string;
  title: string;
  description?: string;
}

export function usePluginSettings(layer: Props["layer"], name: string, id = "") {
  return useGet(routes[layer], { path: { name, id } });
}

function fallbackOf(setting: Setting, layer: Props["layer"]): string {
  // An administrator's default comes before the plugin's, and people cannot read it.
  if (layer === "own") return "Default";
  const value =
    setting.type === "boolean" ? (setting.default ? "on" : "off") : (setting.default as string | number | undefined);
  return value === undefined ? "Not set" : `Default (${value})`;
}

function specsOf({ declared, secretsSet, secretsUnreadable }: PluginSettings, layer: Props["layer"]): Spec[] {
  return declared
    .filter(({ type }) => type !== "secret" || layer !== "defaults")
    .map((setting) => ({
      name: setting.name,
      type: setting.type as Spec["type"],
      label: setting.label ?? setting.name,
      hint: setting.description,
      multiline: setting.multiline,
      fallback: fallbackOf(setting, layer),
      stored: secretsUnreadable.includes(setting.name)
        ? "unreadable"
        : secretsSet.includes(setting.name)
          ? "set"
          : undefined,
    }));
}

/** One layer of a plugin's settings, drawn from what it declares. It shows nothing if that is nothing. */
export function PluginForm(props: Props) {
  const { data, error, refetch } = usePluginSettings(props.layer, props.plugin, props.accountId);
  // An administrator lists plugins that they are not granted.
  if (!data) return hasCode(error, "plugin_not_found") ? null : <ErrorNotice error={error} retry={refetch} />;
  const specs = specsOf(data, props.layer);
  return specs.length > 0 && <Editor {...props} settings={data} specs={specs} />;
}

function Editor({
  layer,
  plugin,
  accountId = "",
  settings,
  specs,
  ...heading
}: Props & { settings: PluginSettings; specs: Spec[] }) {
  const route = routes[layer];
  const path = { name: plugin, id: accountId };
  const draft = useDraft({
    saved: filled(specs, settings.values),
    revision: settings.revision,
    write: ({ changes: values, revision }) =>
      settings.unreadable
        ? api.put(route, { path, body: { values, revision } })
        : api.patch(route, { path, body: { values, revision } }),
    refresh: [route],
    success: "Settings saved",
  });
  return (
    <Section {...heading}>
      {settings.unreadable && <Notice tone="warning">The stored settings cannot be read. Saving replaces them.</Notice>}
      <DraftForm draft={draft}>
        <Card>
          <SettingFields specs={specs} fields={draft} />
        </Card>
      </DraftForm>
    </Section>
  );
}

/** An account's settings of each plugin that has any. */
export function AccountPluginForms({ chatbotId }: { chatbotId?: string }) {
  const { data, error, refetch } = useGet("/plugins");
  if (!data) return <ErrorNotice error={error} retry={refetch} />;
  return data.items.map(({ name, description }) => (
    <PluginForm
      key={name}
      layer={chatbotId ? "chatbot" : "own"}
      accountId={chatbotId}
      plugin={name}
      title={`Plugin: ${name}`}
      description={description}
    />
  ));
}

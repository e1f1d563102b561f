import type { Choice } from "@/ui";

/** What a form needs to know of one setting. */
export interface Spec {
  name: string;
  /** The four types that a plugin can declare, or one or any of `choices`. */
  type: "text" | "number" | "boolean" | "secret" | "one" | "any";
  label: string;
  hint?: string;
  multiline?: boolean;
  /** What holds while it is not set, in words. */
  fallback?: string;
  choices?: Choice[];
  /** What is known of a stored secret. */
  stored?: "set" | "unreadable";
}

/** Settings by name. Null is one that is not set. */
export type Values = Record<string, unknown>;

/** Gives each setting a value, so that clearing one that was never set is no change. */
export const filled = (specs: Spec[], values: Values): Values =>
  Object.fromEntries(specs.map(({ name, type }) => [name, type === "secret" ? "" : (values[name] ?? null)]));

const zones = (): Choice[] =>
  [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => ({ value: zone, label: zone }));

/** The settings that an instance, a preset and a person can each have. */
export function layeredSpecs(models: Choice[], fallback: (name: string) => string): Spec[] {
  const specs: Spec[] = [
    { name: "defaultModel", type: "one", label: "Default model", hint: "For new conversations.", choices: models },
    {
      name: "timezone",
      type: "one",
      label: "Time zone",
      hint: "Models are told the time in this zone.",
      choices: zones(),
    },
    { name: "maxSteps", type: "number", label: "Steps in a turn", hint: "How often the model may reply in one turn." },
    {
      name: "inlineLimit",
      type: "number",
      label: "Inline result limit",
      hint: "Bytes above which a tool's result is stored as a file.",
    },
  ];
  return specs.map((spec) => ({ ...spec, fallback: fallback(spec.name) }));
}

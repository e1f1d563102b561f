import type { Fields } from "@/lib/fields";
import { Button, Field, Input, Select, Switch, Textarea } from "@/ui";
import { Choices } from "./Choices";
import styles from "./Settings.module.css";
import type { Spec, Values } from "./specs";

/** Draws a control for each setting. */
export function SettingFields({ specs, fields }: { specs: Spec[]; fields: Pick<Fields<Values>, "values" | "set"> }) {
  return (
    <div className={styles.grid}>
      {specs.map((spec) => {
        const Control = controls[spec.type];
        const { name } = spec;
        return (
          <Control
            key={name}
            spec={spec}
            value={fields.values[name]}
            onChange={(value) => fields.set({ [name]: value })}
          />
        );
      })}
    </div>
  );
}

interface ControlProps {
  spec: Spec;
  value: unknown;
  onChange: (value: unknown) => void;
}

const textOf = (value: unknown) => (typeof value === "string" ? value : "");

function Text({ spec, value, onChange }: ControlProps) {
  const Box = spec.multiline ? Textarea : Input;
  return (
    <Field label={spec.label} hint={spec.hint}>
      <Box
        placeholder={spec.fallback}
        value={textOf(value)}
        onChange={({ target }: { target: { value: string } }) => onChange(target.value || null)}
      />
    </Field>
  );
}

function Numeric({ spec, value, onChange }: ControlProps) {
  return (
    <Field label={spec.label} hint={spec.hint}>
      <Input
        type="number"
        step="any"
        placeholder={spec.fallback}
        value={typeof value === "number" ? value : ""}
        onChange={({ target }) => onChange(target.value === "" ? null : target.valueAsNumber)}
      />
    </Field>
  );
}

/** With a fallback it has a third state: not set. */
function Flag({ spec, value, onChange }: ControlProps) {
  if (!spec.fallback)
    return <Switch label={spec.label} hint={spec.hint} checked={value === true} onChange={onChange} />;
  const choices = [
    { value: "true", label: "On" },
    { value: "false", label: "Off" },
  ];
  return (
    <One
      spec={{ ...spec, choices }}
      value={typeof value === "boolean" ? String(value) : null}
      onChange={(chosen) => onChange(chosen === null ? null : chosen === "true")}
    />
  );
}

/** A blank keeps the stored secret, and null clears it. */
function Secret({ spec: { label, hint, stored }, value, onChange }: ControlProps) {
  const cleared = value === null;
  const damaged = stored === "unreadable" && value === "";
  return (
    <Field label={label} hint={hint} error={damaged ? "The stored value cannot be opened. Enter it again." : undefined}>
      <div className={styles.beside}>
        <Input
          type="password"
          autoComplete="new-password"
          placeholder={cleared ? "Will be cleared" : stored ? "Stored. Type to replace it" : "Not set"}
          value={textOf(value)}
          onChange={({ target }) => onChange(target.value)}
        />
        {stored && <Button onClick={() => onChange(cleared ? "" : null)}>{cleared ? "Keep" : "Clear"}</Button>}
      </div>
    </Field>
  );
}

function One({ spec: { label, hint, fallback, choices = [] }, value, onChange }: ControlProps) {
  const chosen = textOf(value);
  return (
    <Field label={label} hint={hint}>
      <Select value={chosen} onChange={({ target }) => onChange(target.value || null)}>
        <option value="">{fallback}</option>
        {chosen && !choices.some((choice) => choice.value === chosen) && <option>{chosen}</option>}
        {choices.map((choice) => (
          <option key={choice.value} value={choice.value}>
            {choice.label}
          </option>
        ))}
      </Select>
    </Field>
  );
}

function Any({ spec: { label, hint, choices = [] }, value, onChange }: ControlProps) {
  const chosen = Array.isArray(value) ? value.map(String) : [];
  return <Choices label={label} hint={hint} choices={choices} value={chosen} onChange={onChange} />;
}

const controls = { text: Text, number: Numeric, boolean: Flag, secret: Secret, one: One, any: Any };

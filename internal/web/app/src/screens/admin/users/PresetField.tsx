import type { ComponentProps } from "react";
import type { Preset } from "@/api";
import { Field, Select } from "@/ui";

export function PresetField({
  presets,
  hint,
  ...select
}: ComponentProps<"select"> & { presets: Preset[]; hint?: string }) {
  return (
    <Field label="Preset" hint={hint}>
      <Select {...select}>
        <option value="">None: choose grants by hand</option>
        {presets.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
    </Field>
  );
}

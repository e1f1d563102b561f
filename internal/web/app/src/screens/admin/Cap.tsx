import { useState, type ComponentProps } from "react";
import { useAction } from "@/api";
import { Field, FormDialog, Input } from "@/ui";

/** Dollars as typed, in micro-dollars. A blank is no cap. */
export const capOf = (dollars: string): number | null => (dollars === "" ? null : Math.round(Number(dollars) * 1e6));

export function CapField(input: ComponentProps<"input">) {
  return (
    <Field label="Monthly cap in dollars" hint="Leave it empty for no cap.">
      <Input type="number" min={0} step="any" inputMode="decimal" placeholder="No cap" {...input} />
    </Field>
  );
}

interface Props {
  name: string;
  description: string;
  cap: number | null;
  write: (monthlyCap: number | null) => Promise<unknown>;
  onClose: () => void;
}

/** Sets the cap of an account or of a provider's key. */
export function CapDialog({ name, description, cap, write, onClose }: Props) {
  const [dollars, setDollars] = useState(cap === null ? "" : String(cap / 1e6));
  const save = useAction(() => write(capOf(dollars)), {
    inline: true,
    refresh: ["/users", "/users/{id}", "/me", "/providers"],
    success: "Cap saved",
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title={`Cap of ${name}`}
      description={description}
      action={save}
      submit="Save"
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <CapField value={dollars} onChange={({ target }) => setDollars(target.value)} />
    </FormDialog>
  );
}

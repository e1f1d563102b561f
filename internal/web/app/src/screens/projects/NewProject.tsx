import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { api, useAction, useMe } from "@/api";
import { useFields } from "@/lib/fields";
import { Checkbox, Field, FormDialog, Input } from "@/ui";

export function NewProject({ onClose }: { onClose: () => void }) {
  const { admin } = useMe();
  const { values, set, bind } = useFields({ name: "", path: "", host: false });
  const { name, path, host } = values;
  const create = useAction(
    () => api.post("/projects", { body: host ? { name, kind: "host", path: path.trim() } : { name, kind: "managed" } }),
    { inline: true, refresh: ["/projects"], onSuccess: ({ id }) => navigate(`/projects/${id}`) },
  );
  const managed = "An isolated environment on the server, which keeps its files.";
  return (
    <FormDialog
      title="New project"
      description={admin ? undefined : managed}
      action={create}
      submit="Create"
      onSubmit={create.mutate}
      onClose={onClose}
    >
      <Field label="Name">
        <Input required maxLength={120} {...bind("name")} />
      </Field>
      {admin && (
        <>
          <Checkbox
            type="radio"
            name="kind"
            label="Managed"
            hint={managed}
            checked={!host}
            onChange={() => set({ host: false })}
          />
          <Checkbox
            type="radio"
            name="kind"
            label="Server folder"
            hint="One that exists. Administrators work there without a sandbox."
            checked={host}
            onChange={() => set({ host: true })}
          />
        </>
      )}
      {host && (
        <Field label="Path" hint="The full path, on the machine that runs Elowen.">
          <Input required autoCapitalize="none" spellCheck={false} placeholder="/srv/shop" {...bind("path")} />
        </Field>
      )}
      <p className="muted">
        For a folder on your own machine, <Link href="/account/computers">pair a computer</Link>.
      </p>
    </FormDialog>
  );
}

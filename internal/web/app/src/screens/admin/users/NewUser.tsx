import { navigate } from "wouter/use-browser-location";
import { api, useAction, type Preset } from "@/api";
import { useFields } from "@/lib/fields";
import { Choices } from "@/settings/Choices";
import { Checkbox, Columns, Field, FormDialog, Input, Select } from "@/ui";
import { CapField, capOf } from "../Cap";
import { useProjectChoices } from "../catalog";
import { PresetField } from "./PresetField";

export function NewUser({ presets, onClose }: { presets: Preset[]; onClose: () => void }) {
  const { values, set, bind } = useFields({
    username: "",
    role: "member",
    password: "",
    cap: "",
    presetId: presets.find((preset) => preset.default)?.id ?? "",
    projectIds: [] as string[],
    personalProject: false,
    everyTool: false,
  });
  const projects = useProjectChoices();
  const person = values.role !== "chatbot";
  const presetId = person ? values.presetId : "";
  const grants = {
    projectIds: values.projectIds.length > 0 ? values.projectIds : undefined,
    tools: values.everyTool ? ["*"] : [],
    plugins: ["*"],
    models: ["*"],
  };
  const create = useAction(
    () =>
      api.post("/users", {
        body: {
          username: values.username.trim(),
          kind: person ? "person" : "chatbot",
          admin: values.role === "admin",
          password: person ? values.password : undefined,
          monthlyCap: capOf(values.cap) ?? undefined,
          personalProject: values.personalProject,
          ...(presetId ? { presetId } : grants),
        },
      }),
    {
      inline: true,
      refresh: ["/users", "/projects"],
      success: "User created",
      onSuccess: ({ id }) => navigate(`/admin/users/${id}`),
    },
  );
  return (
    <FormDialog large title="New user" action={create} submit="Create user" onSubmit={create.mutate} onClose={onClose}>
      <Columns>
        <Field label="Username">
          <Input required autoComplete="off" autoCapitalize="none" spellCheck={false} {...bind("username")} />
        </Field>
        <Field label="Role">
          <Select {...bind("role")}>
            <option value="member">Member</option>
            <option value="admin">Administrator</option>
            <option value="chatbot">Chatbot, for a plugin to use</option>
          </Select>
        </Field>
      </Columns>
      <Columns>
        {person && (
          <Field label="Password" hint="At least 8 characters. Without one, they cannot log in by password.">
            <Input type="password" autoComplete="new-password" {...bind("password")} />
          </Field>
        )}
        <CapField {...bind("cap")} />
      </Columns>
      {person && presets.length > 0 && <PresetField presets={presets} {...bind("presetId")} />}
      {!presetId && (
        <Choices
          label="Projects"
          choices={projects}
          value={values.projectIds}
          onChange={(projectIds) => set({ projectIds })}
        />
      )}
      <Checkbox
        label="Make a personal project"
        hint="A member needs at least one project."
        checked={values.personalProject}
        onChange={({ target }) => set({ personalProject: target.checked })}
      />
      {!presetId && (
        <Checkbox
          label="Grant every tool"
          hint="Otherwise the account starts with none, and you choose them on the next page."
          checked={values.everyTool}
          onChange={({ target }) => set({ everyTool: target.checked })}
        />
      )}
    </FormDialog>
  );
}

import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { api, useAction, useGet } from "@/api";
import { projectChoices } from "@/screens/chat/projectChoices";
import { Card, Field, Form, Input, Section, Select } from "@/ui";

export function Import() {
  const [file, setFile] = useState<File>();
  const [projectId, setProjectId] = useState("");
  const projects = projectChoices(useGet("/projects").data?.items ?? []);
  const chosen = projectId || projects[0]?.value;
  const action = useAction((body: File) => api.post("/conversations/import", { query: { projectId: chosen }, body }), {
    inline: true,
    refresh: ["/conversations"],
    success: "Conversation imported",
    onSuccess: ({ id }) => navigate(`/c/${id}`),
  });
  return (
    <Section
      title="Import a conversation"
      description="Nothing in the file runs, but the model reads it as its own history. Import only what you trust."
    >
      <Card>
        <Form action={action} submit="Import" onSubmit={() => file && action.mutate(file)}>
          <Field label="File" hint="A JSONL export or an archive, of up to 2 GiB.">
            <Input required type="file" onChange={(event) => setFile(event.target.files?.[0])} />
          </Field>
          <Field label="Project" hint="Where it goes on.">
            <Select value={chosen} onChange={(event) => setProjectId(event.target.value)}>
              {projects.map(({ value, label }) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </Select>
          </Field>
        </Form>
      </Card>
    </Section>
  );
}

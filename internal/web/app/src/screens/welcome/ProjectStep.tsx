import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { api, useAction, useGet, useMe, type Project } from "@/api";
import { lastProject } from "@/screens/chat/lastProject";
import { Card, Checkbox, Field, Form, Input, Loaded, Solo } from "@/ui";
import { Steps } from "./Steps";

export function ProjectStep() {
  return (
    <Solo
      title="Choose where it works"
      description="A project is a folder that the agent reads and, when you allow it, changes."
      above={<Steps current="Project" />}
    >
      <Loaded query={useGet("/projects")}>{({ items }) => <ProjectForm projects={items} />}</Loaded>
    </Solo>
  );
}

function ProjectForm({ projects }: { projects: Project[] }) {
  const me = useMe();
  const [chosen, setChosen] = useState(projects[0]?.id);
  const [typed, setTyped] = useState("");
  const action = useAction(
    async () => {
      const path = typed.trim();
      const name = path.split(/[\\/]/).findLast(Boolean) ?? path;
      lastProject(me.id).set(chosen ?? (await api.post("/projects", { body: { kind: "host", name, path } })).id);
    },
    { inline: true, refresh: ["/projects"], onSuccess: () => navigate("/new") },
  );
  return (
    <Form wide action={action} submit="Continue" onSubmit={action.mutate}>
      <Card>
        {projects.map(({ id, name, path }) => (
          <Checkbox
            key={id}
            type="radio"
            name="project"
            label={name}
            hint={path}
            checked={chosen === id}
            onChange={() => setChosen(id)}
          />
        ))}
        <Checkbox
          type="radio"
          name="project"
          label="Another folder"
          hint="Such as a repository of yours"
          checked={!chosen}
          onChange={() => setChosen(undefined)}
        />
        {!chosen && (
          <Field label="Path" hint="The full path, on the machine that runs Elowen.">
            <Input
              required
              autoCapitalize="none"
              spellCheck={false}
              placeholder="/home/you/code/shop"
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
          </Field>
        )}
      </Card>
    </Form>
  );
}

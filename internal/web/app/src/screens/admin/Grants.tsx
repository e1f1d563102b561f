import { useState } from "react";
import { useGet, type Preset, type User } from "@/api";
import { Choices } from "@/settings/Choices";
import { Button, Card, Input, type Choice } from "@/ui";
import styles from "./Admin.module.css";
import { useModelChoices, useProjectChoices } from "./catalog";

export type Grants = Pick<User, "tools" | "plugins" | "models" | "projectIds">;

export const grantsOf = ({ tools, plugins, models, projectIds }: Pick<Preset, keyof Grants>): Grants => ({
  tools: tools ?? [],
  plugins: plugins ?? [],
  models: models ?? [],
  projectIds: projectIds ?? [],
});

interface Props {
  values: Grants;
  set: (changes: Partial<Grants>) => void;
  /** The projects that it has now, among which may be personal ones. */
  memberOf?: string[];
}

/** The four lists of an account or a preset. */
export function GrantFields({ values, set, memberOf }: Props) {
  const plugins = useGet("/plugins").data?.items ?? [];
  const named = (name: string): Choice => ({ value: name, label: name });
  return (
    <>
      <Card>
        <Choices
          label="Projects"
          choices={useProjectChoices(memberOf)}
          value={values.projectIds}
          onChange={(projectIds) => set({ projectIds })}
        />
      </Card>
      <GrantList
        noun="model"
        label="Models"
        example="anthropic/*"
        choices={useModelChoices()}
        value={values.models}
        onChange={(models) => set({ models })}
      />
      <GrantList
        noun="plugin"
        label="Plugins"
        choices={plugins.map(({ name }) => named(name))}
        value={values.plugins}
        onChange={(plugins) => set({ plugins })}
      />
      <GrantList
        noun="tool"
        label="Tools"
        hint="A tool also needs its plugin."
        example="Process*"
        choices={plugins.flatMap(({ tools }) => tools.map(named))}
        value={values.tools}
        onChange={(tools) => set({ tools })}
      />
    </>
  );
}

interface ListProps {
  noun: string;
  label: string;
  hint?: string;
  /** A pattern. With it, others can be typed. */
  example?: string;
  choices: Choice[];
  value: string[];
  onChange: (value: string[]) => void;
}

function GrantList({ noun, example, choices, ...list }: ListProps) {
  const [pattern, setPattern] = useState("");
  const implied = (name: string) =>
    list.value.some((grant) => grant !== name && grant.endsWith("*") && name.startsWith(grant.slice(0, -1)));
  function add() {
    if (pattern.trim()) list.onChange([...new Set([...list.value, pattern.trim()])]);
    setPattern("");
  }
  return (
    <Card>
      <Choices
        {...list}
        choices={[{ value: "*", label: `Every ${noun}, later ones too` }, ...choices]}
        implied={implied}
      >
        {example && !list.value.includes("*") && (
          <div className={styles.pattern}>
            <Input
              aria-label={`Pattern of ${noun}s`}
              placeholder={`A pattern, such as ${example}`}
              autoCapitalize="none"
              value={pattern}
              onChange={({ target }) => setPattern(target.value)}
              onKeyDown={(event) => {
                if (event.key !== "Enter") return;
                event.preventDefault(); // which would save the form
                add();
              }}
            />
            <Button onClick={add}>Add</Button>
          </div>
        )}
      </Choices>
    </Card>
  );
}

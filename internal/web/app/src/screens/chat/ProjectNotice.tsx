import { useEffect } from "react";
import { api, refreshSoon, useAction, useGet, type Project, type State } from "@/api";
import { Button, LinkButton, Menu, MenuChoices, Notice } from "@/ui";
import { projectChoices } from "./projectChoices";

function troubleOf({ conversation, waits }: State, project?: Project): string | undefined {
  if (!conversation.projectId) return "Its project was deleted. Move this conversation to go on.";
  if (project?.deleting) return `${project.name} is being deleted. Move this conversation to go on.`;
  const waiting = waits.some(
    (wait) => wait.kind === "computer" && wait.conversationId === conversation.id && !wait.workflowId,
  );
  return waiting ? "It can go on in another project instead of waiting." : undefined;
}

/** Says why a conversation cannot work where it is, and offers to move it. */
export function ProjectNotice({ state }: { state: State }) {
  const { id, projectId } = state.conversation;
  const projects = useGet("/projects").data?.items;
  const project = projects?.find((each) => each.id === projectId);
  const move = useAction((to: string) => api.patch("/conversations/{id}", { path: { id }, body: { projectId: to } }));

  // The agent can make a project and move there, and the feed does not tell of a new one.
  const unknown = projects && !project ? projectId : "";
  useEffect(() => {
    if (unknown) refreshSoon("/projects");
  }, [unknown]);

  const trouble = troubleOf(state, project);
  if (!trouble || !projects) return null;
  const choices = projectChoices(projects).filter(({ value }) => value !== projectId);
  const trigger = (
    <Button small busy={move.isPending}>
      Move
    </Button>
  );
  const action =
    choices.length > 0 ? (
      <Menu trigger={trigger}>
        <MenuChoices label="Move to" value="" choices={choices} onChange={(to) => move.mutate(to)} />
      </Menu>
    ) : (
      <LinkButton small href="/projects">
        Add a project
      </LinkButton>
    );
  return (
    <Notice tone={project && !project.deleting ? "neutral" : "warning"} action={action}>
      {trouble}
    </Notice>
  );
}

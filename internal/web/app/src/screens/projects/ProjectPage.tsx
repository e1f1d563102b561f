import { FolderX, SquarePen } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useMe } from "@/api";
import { lastProject } from "@/screens/chat/lastProject";
import { Button, Card, Empty, Facts, LinkButton, Loaded, Notice, Page } from "@/ui";
import { DeleteSection } from "./DeleteSection";
import { DeletionProgress } from "./DeletionProgress";
import { SandboxOptions } from "./SandboxOptions";
import { Snapshots } from "./Snapshots";
import { kindOf, Standing } from "./Standing";
import { useDeletion, type Deleting } from "./useDeletion";
import { useProjects, type Listed } from "./useProjects";

export function ProjectPage({ id }: { id: string }) {
  const own = useProjects(false);
  const outsider = !!own.data && !own.data.some((each) => each.id === id);
  const projects = useProjects(outsider);
  const project = projects.data?.find((each) => each.id === id);
  // Both outlive the project, so that the page can say what became of it.
  const deletion = useDeletion(id);
  const [closed, setClosed] = useState(false);
  if (project?.deleting && !closed) setClosed(true);

  if (project && !deletion.data?.done) return <Details project={project} deletion={deletion} />;
  const back = <LinkButton href="/projects">See your projects</LinkButton>;
  const kept = deletion.data?.kept ?? [];
  return closed || deletion.isPending || deletion.isSuccess ? (
    <Empty icon={FolderX} title="The project has been deleted" action={back}>
      {kept.length > 0
        ? `${kept.join(", ")} was left in place, because it could no longer be removed safely.`
        : "Its conversations and their history are kept."}
    </Empty>
  ) : (
    <Loaded query={projects}>
      {() => (
        <Empty icon={FolderX} title="This project is not here" action={back}>
          It has been deleted, or you are not a member.
        </Empty>
      )}
    </Loaded>
  );
}

function Details({ project, deletion }: { project: Listed; deletion: Deleting }) {
  const me = useMe();
  const { id, name, kind, path, member, online, deleting } = project;
  const manages = me.admin || project.personal;
  function converse() {
    lastProject(me.id).set(id);
    navigate("/new");
  }
  const start = member && !deleting && (
    <Button variant="primary" icon={SquarePen} onClick={converse}>
      New conversation here
    </Button>
  );
  return (
    <Page title={name} description={<Link href="/projects">All projects</Link>} actions={start}>
      <Card>
        <Facts facts={{ Kind: kindOf(project), Path: <code>{path}</code>, State: <Standing project={project} /> }} />
        {!member && <Notice>You are not a member, so you can manage it but not work in it.</Notice>}
        {!online && !deleting && kind !== "local" && (
          <Notice tone="warning">
            No sandbox can start, so work here is refused.{" "}
            {me.admin ? <Link href="/admin/health">See why</Link> : "Ask an administrator"}.
          </Notice>
        )}
        {kind === "local" && member && (
          <p className="muted">
            Tools run while <code>elowen connect</code> does. See its activity, or revoke it, under{" "}
            <Link href="/account/computers">your computers</Link>.
          </p>
        )}
      </Card>
      {deleting ? (
        manages && <DeletionProgress project={project} deletion={deletion} />
      ) : (
        <>
          {kind !== "local" && <SandboxOptions project={project} editable={manages} />}
          {kind === "managed" && member && <Snapshots projectId={id} />}
          {manages && <DeleteSection project={project} deletion={deletion} />}
        </>
      )}
    </Page>
  );
}

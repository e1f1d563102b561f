import { Bot, MessageSquare, MessageSquareOff } from "lucide-react";
import { lazy, Suspense } from "react";
import { api, useAction, type Conversation } from "@/api";
import { useConversation } from "@/live/conversation";
import { isBusy } from "@/live/status";
import { Rail } from "@/screens/work/Rail";
import { useWork } from "@/screens/work/useWork";
import { Button, Empty, ErrorNotice, LinkButton, Loading, Notice } from "@/ui";
import styles from "./Chat.module.css";
import { Composer } from "./composer/Composer";
import { Pickers, type Setup } from "./composer/Pickers";
import { Header } from "./Header";
import { ProjectNotice } from "./ProjectNotice";
import { Tail } from "./transcript/Tail";
import { Transcript } from "./transcript/Transcript";

const Cards = lazy(() => import("./cards/Cards"));

export function Chat({ id }: { id: string }) {
  const { live, broken, older } = useConversation(id);
  const { state } = live;
  const work = useWork(id, state?.conversation.processes ?? []);

  if (live.deleted || broken?.status === 404) {
    return (
      <Empty
        icon={MessageSquareOff}
        title="This conversation is not here"
        action={<LinkButton href="/new">Start a new one</LinkButton>}
      >
        It has been deleted, or it belongs to another account.
      </Empty>
    );
  }
  if (!state)
    return broken ? (
      <div className={styles.failed}>
        <ErrorNotice error={broken} />
      </div>
    ) : (
      <Loading />
    );
  return (
    <div className={styles.split}>
      <div className={styles.chat}>
        <Header state={state} work={work} />
        <Transcript live={live} state={state} older={older}>
          {live.messages.length === 0 && !isBusy(state.conversation) && (
            <Empty icon={MessageSquare} title="No messages yet">
              {state.conversation.projectId && `It works in ${state.conversation.workDir}`}
            </Empty>
          )}
          <Tail live={live} state={state} />
        </Transcript>
        <div className={styles.foot}>
          {broken && (
            <Notice tone="warning">Reconnecting. {broken.passing ? "Accepted work is safe." : broken.message}</Notice>
          )}
          {!state.conversation.parentId && <ProjectNotice state={state} />}
          <Suspense>{(state.conversation.goal ?? state.cards) && <Cards state={state} />}</Suspense>
          <Controls conversation={state.conversation} />
        </div>
      </div>
      <Rail state={state} work={work} />
    </div>
  );
}

function Controls({ conversation }: { conversation: Conversation }) {
  const { id, parentId, processes } = conversation;
  const stop = useAction(() => api.post("/conversations/{id}/stop", { path: { id } }));
  const change = useAction((body: Setup) => api.patch("/conversations/{id}", { path: { id }, body }));
  const busy = isBusy(conversation);
  if (parentId) {
    return (
      <div className={styles.readOnly}>
        <Bot aria-hidden />
        <p>Only its parent can write to a sub-agent.</p>
        {busy && (
          <Button small busy={stop.isPending} onClick={() => stop.mutate()}>
            Stop
          </Button>
        )}
        <LinkButton small href={`/c/${parentId}`}>
          Back to its parent
        </LinkButton>
      </div>
    );
  }
  return (
    <Composer
      conversationId={id}
      target={() => Promise.resolve(id)}
      placeholder={busy ? "Type to steer…" : "Reply, or type / for commands"}
      onStop={busy || processes.some(({ mode }) => mode === "job") ? () => stop.mutate() : undefined}
    >
      <Pickers setup={conversation} onChange={change.mutate} />
    </Composer>
  );
}

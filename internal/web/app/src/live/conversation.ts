import { useEffect, useState } from "react";
import { api, refreshSoon, urlOf, useAction, type ApiError } from "@/api";
import { createStore, useStore, type Store } from "@/lib/store";
import { nothingYet, reduce, type Live, type LiveEvent } from "./reducer";
import { follow, whileVisible, type Follower } from "./stream";

// A burst of events is drawn once.
const drawEvery = 40;

function connect(id: string, live: Store<Live>, onBreak: (error?: ApiError) => void): () => void {
  let waiting: LiveEvent[] = [];
  let timer: ReturnType<typeof setTimeout> | undefined;
  function draw() {
    timer = waiting.length > 0 ? setTimeout(draw, drawEvery) : undefined;
    live.set(waiting.reduce(reduce, live.get()));
    waiting = [];
  }
  const follower: Follower<LiveEvent> = {
    url: urlOf("/conversations/{id}/events", { path: { id } }),
    onOpen: () => onBreak(undefined),
    onBreak,
    onEvent(event) {
      waiting.push(event);
      timer ??= setTimeout(draw);
      // A state follows every change under the conversation.
      if (event.event === "state") refreshSoon("/conversations/{id}/children", "/conversations/{id}/workflows");
    },
  };
  const end = whileVisible((signal) => follow(follower, signal));
  return () => {
    end();
    clearTimeout(timer);
  };
}

/** Follows a conversation. Give the component its id as a key. */
export function useConversation(id: string) {
  const [store] = useState(() => createStore(nothingYet));
  const [broken, setBroken] = useState<ApiError>();
  useEffect(() => connect(id, store, setBroken), [id, store]);

  const older = useAction(async () => {
    const before = store.get().messages[0]?.id ?? "";
    const page = await api.get("/conversations/{id}/messages", { path: { id }, query: { before, limit: 300 } });
    store.set(
      reduce(store.get(), { event: "older", data: { before, messages: page.items, hasOlder: page.next !== null } }),
    );
  });
  return { live: useStore(store), broken, older };
}

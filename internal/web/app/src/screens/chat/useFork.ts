import { navigate } from "wouter/use-browser-location";
import { api, useAction } from "@/api";

/** Copies a conversation, whole or up to a message, and goes there. */
export const useFork = (id: string, messageId?: string) =>
  useAction(() => api.post("/conversations/{id}/fork", { path: { id }, body: { messageId } }), {
    refresh: ["/conversations"],
    success: "You are now in the fork",
    onSuccess: (fork) => navigate(`/c/${fork.id}`),
  });

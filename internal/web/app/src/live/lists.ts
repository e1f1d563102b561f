import { useGet, useList, type Conversation } from "@/api";
import { statusOf, type Status } from "./status";

/** The account's conversations, latest first. */
export const useRecent = () => useList("/conversations", { query: { limit: 40 } });

export function useStatusOf(): (conversation: Conversation) => Status {
  const waits = useGet("/waits").data?.items ?? [];
  return (conversation) =>
    statusOf(
      conversation,
      waits.filter((wait) => wait.rootId === conversation.id),
    );
}

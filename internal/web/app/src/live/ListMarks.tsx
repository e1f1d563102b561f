import type { ListedConversation } from "@/api";
import { Badge } from "@/ui";

/** The one thing, if any, that a list says of a conversation beside its status. */
export function ListMarks({ conversation }: { conversation: ListedConversation }) {
  if (conversation.planSubmitted) return <Badge tone="info">Plan ready</Badge>;
  if (conversation.recoveringWorkflows > 0) return <Badge tone="warning">Recovering</Badge>;
  return conversation.mode === "plan" ? <Badge>Plan</Badge> : null;
}

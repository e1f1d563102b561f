import { api, hasCode, useAction, type Wait, type WaitAnswer } from "@/api";
import { toast } from "@/ui";

export function useAnswer(wait: Wait) {
  return useAction(
    async (body: WaitAnswer) => {
      try {
        await api.post("/waits/{id}/answer", { path: { id: wait.id }, body });
      } catch (error) {
        if (!hasCode(error, "wait_closed")) throw error;
        toast.error("this had already been answered or withdrawn, so your answer did not count");
      }
      // The card is about to go, and the focus with it.
      if (matchMedia("(pointer: fine)").matches) document.getElementById("composer")?.focus();
    },
    { inline: true, refresh: ["/waits"] },
  );
}

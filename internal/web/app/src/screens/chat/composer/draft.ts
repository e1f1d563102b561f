import { useMe } from "@/api";
import { saved } from "@/lib/saved";
import { useStore } from "@/lib/store";

/** The unsent text of a conversation, or of "new". It outlives a reload. */
export function useDraft(name: string) {
  const store = saved(`${useMe().id}:draft:${name}`, "");
  return [useStore(store), store.set, store.get] as const;
}

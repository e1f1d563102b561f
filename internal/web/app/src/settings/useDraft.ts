import { useState } from "react";
import { hasCode, useAction } from "@/api";
import type { Route } from "@/api/client";
import { fieldsOf } from "@/lib/fields";

interface DraftOptions<T> {
  saved: T;
  /** That of `saved`, if it has one. */
  revision?: number;
  write: (draft: { changes: Partial<T>; values: T; revision: number }) => Promise<unknown>;
  refresh: Route<"get">[];
  success: string;
  onSuccess?: () => void;
}

const same = (a: unknown, b: unknown) => JSON.stringify(a ?? null) === JSON.stringify(b ?? null);

const without = <T extends object>(edits: Partial<T>, known: Partial<T>) =>
  Object.fromEntries(
    Object.entries(edits).filter(([name, value]) => !(name in known) || !same(value, known[name as keyof T])),
  ) as Partial<T>;

/**
 * Edits, kept apart from the saved values beneath them. A save names the revision at which editing began. If that is
 * stale, the newer values show through, the edits stay, and the next save goes on top.
 */
export function useDraft<T extends object>({ saved, revision = 0, write, onSuccess, ...options }: DraftOptions<T>) {
  const [edits, setEdits] = useState<Partial<T>>({});
  const [began, setBegan] = useState<number>();
  const changes = without(edits, saved);
  const values = { ...saved, ...edits };
  const dirty = Object.keys(changes).length > 0;

  async function send(sent: Partial<T>) {
    try {
      await write({ changes, values: { ...saved, ...sent }, revision: began ?? revision });
      setBegan(undefined);
    } catch (error) {
      if (hasCode(error, "stale_revision")) setBegan(undefined);
      throw error;
    }
  }
  const action = useAction(send, {
    ...options,
    inline: true,
    onSuccess: (_, sent) => {
      setEdits((now) => without(now, sent)); // what was typed meanwhile stays
      onSuccess?.();
    },
  });
  function set(more: Partial<T>) {
    if (!dirty) setBegan(revision);
    setEdits((before) => ({ ...before, ...more }));
  }
  function discard() {
    setEdits({});
    action.reset();
  }
  return { ...fieldsOf(values, set), dirty, action, discard, save: () => action.mutate(edits) };
}

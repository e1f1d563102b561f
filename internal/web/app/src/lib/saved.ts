import { createStore, type Store } from "./store";

const stores = new Map<string, { store: Store<unknown>; reload: () => void }>();

function read(key: string, fallback: unknown): unknown {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null") ?? fallback;
  } catch {
    return fallback;
  }
}

/** The store of this name, which outlives a reload and is shared between tabs. */
export function saved<T>(name: string, fallback: T): Store<T> {
  const key = `elowen:${name}`;
  let entry = stores.get(key);
  if (!entry) {
    const memory = createStore(read(key, fallback));
    const set = (value: unknown) => {
      try {
        const text = JSON.stringify(value);
        if (text === JSON.stringify(fallback)) localStorage.removeItem(key);
        else localStorage.setItem(key, text);
      } catch {
        // Storage is full or forbidden, so the value lasts only as long as the page.
      }
      memory.set(value);
    };
    entry = { store: { ...memory, set }, reload: () => memory.set(read(key, fallback)) };
    stores.set(key, entry);
  }
  return entry.store as Store<T>;
}

/** Keeps the stores in step with other tabs. */
export function followOtherTabs(): void {
  addEventListener("storage", ({ key }) => stores.get(key ?? "")?.reload());
}

import { useSearchParams } from "wouter";

/** One parameter of the address. Changing it adds nothing to the history. */
export function useParam(name: string): [string | null, (value: string | null) => void] {
  const [search, setSearch] = useSearchParams();
  function set(value: string | null) {
    const next = new URLSearchParams(location.search);
    if (value === null) next.delete(name);
    else next.set(name, value);
    setSearch(next, { replace: true });
  }
  return [search.get(name), set];
}

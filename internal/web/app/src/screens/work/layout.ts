interface Step {
  id: string;
  deps: string[];
}

/** Puts each node one row below its deepest dependency. A row is centred on column 0, in the order of the nodes above. */
export function layOut(nodes: Step[]): Map<string, { row: number; column: number }> {
  const places = new Map<string, { row: number; column: number }>();
  const pull = ({ deps }: Step) =>
    deps.reduce((sum, id) => sum + (places.get(id)?.column ?? 0), 0) / (deps.length || 1);
  for (let row = 0; ; row++) {
    const ready = nodes.filter(({ id, deps }) => !places.has(id) && deps.every((dep) => places.has(dep)));
    if (ready.length === 0) return places;
    for (const [index, { id }] of ready.toSorted((a, b) => pull(a) - pull(b)).entries()) {
      places.set(id, { row, column: index - (ready.length - 1) / 2 });
    }
  }
}

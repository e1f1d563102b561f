import { useMemo, useState } from "react";
import type { Row } from "./rows";

/**
 * Splits the rows between the virtual list and plain rendering. A row enters the list at a guessed height, which would
 * move the page under a reader, so those that arrive while the reader is away from the end stay out until they return.
 */
export function useListed(rows: Row[], away: boolean) {
  const [limit, setLimit] = useState(Infinity);
  const wanted = away ? Math.min(limit, Number(rows.at(-1)?.message.id ?? Infinity)) : Infinity;
  if (wanted !== limit) setLimit(wanted);
  const listed = useMemo(() => rows.filter((row) => Number(row.message.id) <= limit), [rows, limit]);

  const [first, last] = [listed[0]?.key, listed.at(-1)?.key];
  const [ends, setEnds] = useState({ first, last, grewAtStart: false });
  if (first !== ends.first || last !== ends.last) setEnds({ first, last, grewAtStart: last === ends.last });

  return { listed, fresh: rows.slice(listed.length), grewAtStart: ends.grewAtStart };
}

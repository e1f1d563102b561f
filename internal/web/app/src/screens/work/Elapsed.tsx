import { duration } from "@/lib/format";
import { useNow } from "@/lib/now";

function Ticking({ since }: { since: number }) {
  return duration(useNow(1000) - since);
}

export function Elapsed({ from, to }: { from: string; to?: string }) {
  return to ? duration(Date.parse(to) - Date.parse(from)) : <Ticking since={Date.parse(from)} />;
}

import { Puzzle } from "lucide-react";
import { useGet } from "@/api";
import { Place } from "./Place";

/** A link to each plugin's page. */
export function PluginPlaces() {
  const plugins = useGet("/plugins").data?.items ?? [];
  return plugins.map(
    ({ name, icon, page }) =>
      page && <Place key={name} href={`/p/${name}`} label={page.title} icon={Puzzle} svg={icon} badge={page.badge} />,
  );
}

import { useMe } from "@/api";
import { Page } from "@/ui";

export function Home() {
  return <Page title="Home">{useMe().username}</Page>;
}

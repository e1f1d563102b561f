import { useMe } from "@/api";
import { Page } from "@/ui";

export default function Usage() {
  return <Page title="Usage">{useMe().username}</Page>;
}

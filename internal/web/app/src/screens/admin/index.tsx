import { useMe } from "@/api";
import { Page } from "@/ui";

export default function Admin() {
  return <Page title="Administration">{useMe().username}</Page>;
}

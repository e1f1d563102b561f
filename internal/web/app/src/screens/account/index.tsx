import { useMe } from "@/api";
import { Page } from "@/ui";

export default function Account() {
  return <Page title="Account">{useMe().username}</Page>;
}

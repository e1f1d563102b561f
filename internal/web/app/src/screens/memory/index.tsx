import { Redirect, Route, Switch } from "wouter";
import { Page, Tabs } from "@/ui";
import { Categories } from "./Categories";
import { Memories } from "./Memories";
import { Upkeep } from "./Upkeep";

const tabs = [
  { href: "/memory", label: "Memories", screen: Memories },
  { href: "/memory/categories", label: "Categories", screen: Categories },
  { href: "/memory/upkeep", label: "Upkeep", screen: Upkeep },
];

export default function Memory() {
  return (
    <Page title="Memory" description="What Elowen brings from one conversation to the next.">
      <Tabs label="Memory" tabs={tabs} />
      <Switch>
        {tabs.map(({ href, screen }) => (
          <Route key={href} path={href} component={screen} />
        ))}
        <Redirect replace to="/memory" />
      </Switch>
    </Page>
  );
}

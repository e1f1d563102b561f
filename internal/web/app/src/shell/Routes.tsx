import { Compass } from "lucide-react";
import { lazy, Suspense } from "react";
import { Route, Switch, useLocation } from "wouter";
import { useMe } from "@/api";
import { Chat } from "@/screens/chat/Chat";
import { NewChat } from "@/screens/chat/NewChat";
import { Home } from "@/screens/home/Home";
import { Empty, LinkButton, Loading } from "@/ui";
import { Boundary } from "./Boundary";

const Projects = lazy(() => import("@/screens/projects"));
const Memory = lazy(() => import("@/screens/memory"));
const Help = lazy(() => import("@/screens/help"));
const Usage = lazy(() => import("@/screens/usage"));
const Account = lazy(() => import("@/screens/account"));
const Alerts = lazy(() => import("@/screens/alerts"));
const PluginScreen = lazy(() => import("@/screens/plugins"));
const Admin = lazy(() => import("@/screens/admin"));

export function Routes() {
  const [location] = useLocation();
  const me = useMe();
  return (
    <Boundary resetOn={location}>
      <Suspense fallback={<Loading />}>
        <Switch>
          <Route path="/" component={Home} />
          <Route path="/new" component={NewChat} />
          <Route path="/c/:id">{({ id }) => <Chat key={id} id={id} />}</Route>
          <Route path="/projects/:id?" component={Projects} />
          <Route path="/memory/*?" component={Memory} />
          <Route path="/help" component={Help} />
          <Route path="/alerts" component={Alerts} />
          <Route path="/p/:name/*?" component={PluginScreen} />
          <Route path="/usage" component={Usage} />
          <Route path="/account/*?" component={Account} />
          {me.admin && <Route path="/admin/*?" component={Admin} />}
          <Route>
            <Empty icon={Compass} title="There is no such page" action={<LinkButton href="/">Go home</LinkButton>}>
              The address may be mistyped, or meant for an administrator.
            </Empty>
          </Route>
        </Switch>
      </Suspense>
    </Boundary>
  );
}

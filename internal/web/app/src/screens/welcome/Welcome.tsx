import { Redirect, Route, Switch } from "wouter";
import { useMe } from "@/api";
import { ModelStep } from "./ModelStep";
import { ProjectStep } from "./ProjectStep";

/** The first run, between the password and the first message. */
export function Welcome() {
  if (!useMe().admin) return <Redirect to="/new" replace />;
  return (
    <Switch>
      <Route path="/welcome/project" component={ProjectStep} />
      <Route component={ModelStep} />
    </Switch>
  );
}

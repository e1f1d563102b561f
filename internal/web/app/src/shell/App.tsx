import { lazy, Suspense, useEffect, useState } from "react";
import { Route, Switch } from "wouter";
import { ApiError, useGet } from "@/api";
import { MeContext } from "@/api/me";
import { returnToPlace } from "@/lib/place";
import { ChoosePassword } from "@/screens/login/ChoosePassword";
import { Login } from "@/screens/login/Login";
import { Welcome } from "@/screens/welcome/Welcome";
import { ErrorNotice, Loading, Solo } from "@/ui";
import { Shell } from "./Shell";

const Device = lazy(() => import("@/screens/device"));

export function App() {
  return (
    <Switch>
      <Route path="/setup" component={ChoosePassword} />
      <Route component={BehindLogin} />
    </Switch>
  );
}

/** The login shows in place of any screen, so the address still leads there afterwards. */
function BehindLogin() {
  const me = useGet("/me");
  useEffect(() => {
    if (me.isSuccess) returnToPlace();
  }, [me.isSuccess]);
  // Another tab can log in as someone else. Loading the page anew drops all that it holds of the first account.
  const [owner, setOwner] = useState<string>();
  if (me.data && owner === undefined) setOwner(me.data.id);
  const replaced = owner !== undefined && owner !== me.data?.id;
  useEffect(() => {
    if (replaced) location.reload();
  }, [replaced]);

  if (replaced) return <Loading />;
  if (me.error instanceof ApiError && [401, 403].includes(me.error.status)) return <Login />;
  if (me.data) {
    return (
      <MeContext value={me.data}>
        <Switch>
          <Route path="/welcome/*?" component={Welcome} />
          <Route path="/device">
            <Suspense fallback={<Loading />}>
              <Device />
            </Suspense>
          </Route>
          <Route component={Shell} />
        </Switch>
      </MeContext>
    );
  }
  if (!me.error) return <Loading />;
  return (
    <Solo title="Elowen is not answering" description="Work that it has accepted is safe, and goes on when it is back.">
      <ErrorNotice error={me.error} retry={me.refetch} />
    </Solo>
  );
}

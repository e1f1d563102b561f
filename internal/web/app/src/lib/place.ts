import { navigate } from "wouter/use-browser-location";

const key = "elowen:place";

/** Single sign-on always comes back to Home. This notes where the tab was before it. */
export const keepPlace = (): void => sessionStorage.setItem(key, location.pathname + location.search);

export function returnToPlace(): void {
  const place = sessionStorage.getItem(key);
  sessionStorage.removeItem(key);
  if (place && location.pathname === "/") navigate(location.origin + place, { replace: true });
}

import { createContext, use } from "react";
import type { Me } from "./schema";

export const MeContext = createContext<Me | null>(null);

/** The account that is logged in. */
export function useMe(): Me {
  const me = use(MeContext);
  if (!me) throw new Error("useMe is for screens behind the login");
  return me;
}

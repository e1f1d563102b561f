export { refresh, refreshSoon } from "./cache";
export { api, ApiError, hasCode, urlOf } from "./client";
export { useAction, useGet, useList } from "./hooks";
export { useMe } from "./me";
export type * from "./schema";

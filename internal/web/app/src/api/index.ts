export { refresh, refreshSoon } from "./cache";
export { api, ApiError, hasCode, urlOf } from "./client";
export { download } from "./download";
export { useAction, useGet, useList } from "./hooks";
export { useMe } from "./me";
export type * from "./schema";

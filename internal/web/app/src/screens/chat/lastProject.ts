import { saved } from "@/lib/saved";

/** The id of the project that an account's new conversations start in. */
export const lastProject = (accountId: string) => saved(`${accountId}:project`, "");

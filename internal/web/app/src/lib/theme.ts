import { saved } from "./saved";

export type Theme = "system" | "light" | "dark";

export const theme = saved<Theme>("theme", "system");

/** Keeps the page in the chosen theme. */
export function followTheme(): void {
  const apply = () => (document.documentElement.dataset.theme = theme.get());
  apply();
  theme.subscribe(apply);
}

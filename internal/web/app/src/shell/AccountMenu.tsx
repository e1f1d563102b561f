import { LogOut, UserRound } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { api, useAction, useMe } from "@/api";
import { useStore } from "@/lib/store";
import { theme, type Theme } from "@/lib/theme";
import { Menu, MenuChoices, MenuItem, MenuSeparator, type Choice } from "@/ui";
import styles from "./Sidebar.module.css";

const themes: Choice<Theme>[] = [
  { value: "system", label: "System" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

export function AccountMenu() {
  const { username } = useMe();
  // Loading the page anew drops all that it holds of this account.
  const logOut = useAction(() => api.post("/auth/logout"), { onSuccess: () => location.assign("/") });
  const trigger = (
    <button className={styles.item} aria-label={`Account menu of ${username}`}>
      <span className={styles.avatar}>{Array.from(username)[0]}</span>
      <span className="truncate">{username}</span>
    </button>
  );
  return (
    <Menu trigger={trigger} align="start">
      <MenuChoices label="Theme" value={useStore(theme)} choices={themes} onChange={theme.set} />
      <MenuSeparator />
      <MenuItem icon={UserRound} onSelect={() => navigate("/account")}>
        Account
      </MenuItem>
      <MenuItem icon={LogOut} onSelect={() => logOut.mutate()}>
        Log out
      </MenuItem>
    </Menu>
  );
}

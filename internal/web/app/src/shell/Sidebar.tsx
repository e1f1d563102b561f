import { Brain, ChartColumn, Folder, House, Search, Settings, SquarePen } from "lucide-react";
import { useMe } from "@/api";
import { Logo } from "@/ui";
import { AccountMenu } from "./AccountMenu";
import { Bell } from "./Bell";
import { ConversationList } from "./ConversationList";
import { Place } from "./Place";
import { PluginPlaces } from "./PluginPlaces";
import styles from "./Sidebar.module.css";

const searchKeys = navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl K";

export function Sidebar({ onSearch }: { onSearch: () => void }) {
  const me = useMe();
  return (
    <nav aria-label="Main" className={styles.sidebar}>
      <div className={styles.brand}>
        <Logo size={24} />
        Elowen
        <Bell />
      </div>
      <Place href="/new" icon={SquarePen} label="New conversation" />
      <button type="button" className={styles.item} onClick={onSearch}>
        <Search aria-hidden />
        Search
        <kbd>{searchKeys}</kbd>
      </button>
      <Place href="/" icon={House} label="Home" />
      <Place href="/projects" icon={Folder} label="Projects" />
      <Place href="/memory" icon={Brain} label="Memory" />
      <ConversationList />
      <PluginPlaces />
      <Place href="/usage" icon={ChartColumn} label="Usage" />
      {me.admin && <Place href="/admin" icon={Settings} label="Administration" />}
      <AccountMenu />
    </nav>
  );
}

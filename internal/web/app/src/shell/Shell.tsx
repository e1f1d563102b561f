import { PanelLeft } from "lucide-react";
import { useEffect, useState } from "react";
import { useLocation } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useMedia } from "@/lib/media";
import { useAccountFeed } from "@/live/feed";
import { useOutbox } from "@/live/useOutbox";
import { IconButton, Modal } from "@/ui";
import { Palette } from "./Palette";
import { Routes } from "./Routes";
import styles from "./Shell.module.css";
import { Sidebar } from "./Sidebar";

export function Shell() {
  const narrow = useMedia("(width < 860px)");
  const [searching, setSearching] = useState(false);
  const search = () => setSearching(true);

  useAccountFeed();
  const outbox = useOutbox();
  useEffect(() => void outbox.flush(), [outbox]);

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (!event.ctrlKey && !event.metaKey) return;
      const key = event.key.toLowerCase();
      if (key === "k" && !event.shiftKey) setSearching((open) => !open);
      else if (key === "o" && event.shiftKey) navigate("/new");
      else return;
      event.preventDefault();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <div className={styles.shell}>
      <a href="#main" className={styles.skip}>
        Skip to content
      </a>
      {narrow ? <SidebarDrawer onSearch={search} /> : <Sidebar onSearch={search} />}
      <main id="main" tabIndex={-1} className={styles.main}>
        <Routes />
      </main>
      {searching && <Palette onClose={() => setSearching(false)} />}
    </div>
  );
}

function SidebarDrawer({ onSearch }: { onSearch: () => void }) {
  const [location] = useLocation();
  const [openAt, setOpenAt] = useState<string>();
  if (openAt !== undefined && openAt !== location) setOpenAt(undefined);
  return (
    <>
      <IconButton
        icon={PanelLeft}
        label="Open the sidebar"
        className={styles.opener}
        onClick={() => setOpenAt(location)}
      />
      {openAt !== undefined && (
        <Modal title="Sidebar" className={styles.drawer} onClose={() => setOpenAt(undefined)}>
          <Sidebar onSearch={onSearch} />
        </Modal>
      )}
    </>
  );
}

import { PanelLeft } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { useMedia } from "@/lib/media";
import { IconButton, Modal } from "@/ui";
import { Routes } from "./Routes";
import styles from "./Shell.module.css";
import { Sidebar } from "./Sidebar";

export function Shell() {
  const narrow = useMedia("(width < 860px)");
  return (
    <div className={styles.shell}>
      <a href="#main" className={styles.skip}>
        Skip to content
      </a>
      {narrow ? <SidebarDrawer /> : <Sidebar />}
      <main id="main" tabIndex={-1} className={styles.main}>
        <Routes />
      </main>
    </div>
  );
}

function SidebarDrawer() {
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
          <Sidebar />
        </Modal>
      )}
    </>
  );
}

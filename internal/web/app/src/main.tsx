import "./ui/base.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { cache } from "./api/cache";
import { followOtherTabs } from "./lib/saved";
import { followTheme } from "./lib/theme";
import { App } from "./shell/App";
import { Toaster } from "./ui/Toaster";

followOtherTabs();
followTheme();

createRoot(document.getElementById("app") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={cache}>
      <App />
      <Toaster />
    </QueryClientProvider>
  </StrictMode>,
);

import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { join } from "node:path";
import { out } from "./build";

const phone = { width: 375, height: 740 };

async function expectAccessible(page: Page, label: string): Promise<void> {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary ?? ""}`));
  expect.soft(serious, `axe on ${label}`).toEqual([]);
}

/** A page scrolls inside the window, so the window grows until all of it shows. */
async function photograph(page: Page, label: string): Promise<void> {
  const size = page.viewportSize() ?? phone;
  const hidden = await page.evaluate(() =>
    Math.max(0, ...[...document.querySelectorAll("[data-page]")].map((e) => e.scrollHeight - e.clientHeight)),
  );
  await page.setViewportSize({ ...size, height: size.height + hidden });
  await page.screenshot({ path: join(out, "screenshots", `${label}.png`), fullPage: true });
  await page.setViewportSize(size);
}

async function look(page: Page, name: string, size: string, scanned: string[]): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    const label = `${name}-${size}-${colorScheme}`;
    await page.emulateMedia({ colorScheme });
    if (scanned.includes(colorScheme)) await expectAccessible(page, label);
    if (process.env.SCREENSHOTS) await photograph(page, label);
  }
}

/**
 * Scans what the page shows with axe, in both themes and at phone width, where nothing may stick out sideways.
 * With SCREENSHOTS=1 it also writes four full-length pictures to .out/screenshots.
 */
export async function inspect(page: Page, name: string): Promise<void> {
  const desktop = page.viewportSize() ?? phone;
  await look(page, name, "desktop", ["light", "dark"]);
  await page.setViewportSize(phone);
  await look(page, name, "phone", ["light"]);
  const overflow = await page.evaluate(() =>
    Math.max(...[...document.querySelectorAll("html, main, [data-page]")].map((e) => e.scrollWidth - e.clientWidth)),
  );
  expect.soft(overflow, `${name} fits a phone`).toBe(0);
  await page.setViewportSize(desktop);
}

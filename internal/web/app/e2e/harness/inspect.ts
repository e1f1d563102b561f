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

async function look(page: Page, name: string, size: string, scanned: string[]): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    const label = `${name}-${size}-${colorScheme}`;
    await page.emulateMedia({ colorScheme });
    if (scanned.includes(colorScheme)) await expectAccessible(page, label);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(out, "screenshots", `${label}.png`) });
  }
}

/**
 * Scans what the page shows with axe, in both themes and at phone width, where nothing may stick out sideways.
 * With SCREENSHOTS=1 it also writes four pictures to .out/screenshots.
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

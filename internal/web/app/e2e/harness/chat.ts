import { expect, type Page } from "@playwright/test";

export const composer = (page: Page) => page.getByRole("textbox", { name: "Message" });
export const transcript = (page: Page) => page.getByRole("region", { name: "Messages" });
export const sidebar = (page: Page) => page.getByRole("navigation", { name: "Main" });
export const button = (within: Pick<Page, "getByRole">, name: string) =>
  within.getByRole("button", { name, exact: true });

export async function say(page: Page, text: string): Promise<void> {
  await composer(page).fill(text);
  await composer(page).press("Enter");
}

/** Waits for the turn to end with just these committed messages, in this order. */
export async function expectMessages(page: Page, texts: (string | RegExp)[]): Promise<void> {
  await expect(page.locator("[data-row]")).toContainText(texts);
  await expect(transcript(page).getByRole("status")).toHaveText("Ready");
  await expect(page.locator("[data-row]")).toHaveCount(texts.length);
}

import { expect, type Locator, type Page } from "@playwright/test";

export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });
export const field = (within: Page | Locator, label: string) => within.getByLabel(label, { exact: true });
export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const row = (within: Page | Locator, text: string) => within.getByRole("row").filter({ hasText: text });

export async function fill(within: Page | Locator, values: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(values)) await field(within, label).fill(value);
}

/** Fills the open dialog, sends it and waits for it to close. */
export async function submit(page: Page, name: string, values: Record<string, string> = {}): Promise<void> {
  const dialog = page.getByRole("dialog");
  await fill(dialog, values);
  await button(dialog, name).click();
  await expect(dialog).toBeHidden();
}

/** Presses a button that asks first, and says yes. */
export async function confirm(page: Page, name: string, within: Page | Locator = page): Promise<void> {
  await button(within, name).click();
  await submit(page, name);
}

/** Saves a form over saved values, and waits until it has nothing left to save. */
export async function save(within: Page | Locator): Promise<void> {
  await button(within, "Save").click();
  await expect(button(within, "Discard")).toBeHidden();
}

export async function logIn(page: Page, Username: string, Password: string): Promise<void> {
  await fill(page, { Username, Password });
  await button(page, "Log in").click();
}

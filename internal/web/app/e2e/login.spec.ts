import type { Page } from "@playwright/test";
import { TOTP } from "otpauth";
import { expect, inspect, password, test, type Stage } from "./harness";
import { composer } from "./harness/chat";

async function logIn(page: Page, typed = password) {
  await page.getByLabel("Username").fill("admin");
  await page.getByLabel("Password").fill(typed);
  await page.keyboard.press("Enter");
}

async function logOut(page: Page) {
  await page.getByRole("button", { name: "Account menu" }).click();
  await page.getByRole("menuitem", { name: "Log out" }).click();
}

async function enrol(stage: Stage) {
  const totp = new TOTP({ secret: (await stage.api.post("/auth/totp")).secret });
  const { recoveryCodes } = await stage.api.post("/auth/totp/confirm", { body: { code: totp.generate() } });
  // Confirming has spent this period's code.
  return { code: totp.generate({ timestamp: Date.now() + 30_000 }), recoveryCode: recoveryCodes[0] ?? "" };
}

test("a login leads to the address that was asked for", async ({ admin: page }) => {
  await page.context().clearCookies();
  await page.goto("/usage");
  await logIn(page, "not the password");
  await expect(page.getByRole("alert")).toContainText(/password/i);
  await inspect(page, "login");
  await logIn(page);
  await expect(page.getByRole("heading", { name: "Usage", level: 1 })).toBeVisible();
});

test("a second factor is a code from the app, or a recovery code", async ({ admin: page, stage }) => {
  const { code, recoveryCode } = await enrol(stage);
  await page.context().clearCookies();
  await page.goto("/");
  await logIn(page);
  await page.getByLabel("Code").fill("12345");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText(/code/i);
  await inspect(page, "second-factor");
  await page.getByLabel("Code").fill(`${code.slice(0, 3)} ${code.slice(3)}`);
  await page.keyboard.press("Enter");

  await logOut(page);
  await logIn(page);
  await page.getByRole("button", { name: "Use a recovery code" }).click();
  await page.getByLabel("Recovery code").fill(recoveryCode);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("navigation", { name: "Main" })).toBeVisible();
});

test("the chosen theme outlives a reload", async ({ admin: page }) => {
  await page.goto("/");
  await page.getByRole("button", { name: "Account menu" }).click();
  await page.getByRole("menuitemradio", { name: "Dark" }).click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("single sign-on logs in, and asks for the second factor too", async ({ admin: page, stage }) => {
  await stage.api.put("/sso", { body: stage.scene.sso });
  const { url } = (await (await page.request.post("/api/v1/auth/sso/link")).json()) as { url: string };
  await expect(await page.request.get(url)).toBeOK();
  const { code } = await enrol(stage);
  await page.context().clearCookies();
  await page.goto("/");
  await page.getByRole("link", { name: "Use single sign-on" }).click();
  await page.getByLabel("Code").fill(code);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Home" })).toBeVisible();
  await expect(page).toHaveURL("/");
});

test("a tab keeps nothing of an account once another has logged in", async ({ admin: page, stage }) => {
  await stage.api.post("/users", { body: { username: "support", password, admin: true } });
  await stage.converse("A private matter");
  await page.goto("/new");
  await composer(page).fill("A private draft");
  const file = { name: "private.txt", mimeType: "text/plain", buffer: Buffer.from("x") };
  await page.locator("input[type=file]").setInputFiles(file);
  await expect(page.getByText("private.txt")).toBeVisible();

  await expect(await page.request.post("/api/v1/auth/login", { data: { username: "support", password } })).toBeOK();
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await expect(page.getByRole("button", { name: "Account menu of support" })).toBeVisible();
  await expect(composer(page)).toHaveValue("");
  await expect(page.getByText("private")).toHaveCount(0);
});

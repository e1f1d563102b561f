import { TOTP } from "otpauth";
import { expect, inspect, password, test } from "./harness";
import { button, confirm, field, fill, logIn, region, row, save, submit } from "./harness/forms";

test("preferences reach the model, and a stale save loses nothing", async ({ admin: page, stage }) => {
  await page.goto("/account");
  await field(page, "Your instructions").fill("Keep answers short, and use British spelling.");
  await save(region(page, "Instructions"));
  await stage.converse("Hello");
  await expect.poll(stage.heard).toContain("use British spelling");

  const personal = region(page, "Personal settings");
  await field(personal, "Steps in a turn").fill("40");
  const { revision } = await stage.api.get("/me/settings");
  await stage.api.patch("/me/settings", { body: { revision, values: { timezone: "Europe/Prague" } } });
  await button(personal, "Save").click();
  await expect(personal).toContainText("changed elsewhere");
  await expect(field(personal, "Time zone")).toHaveValue("Europe/Prague");
  await expect(field(personal, "Steps in a turn")).toHaveValue("40");
  await inspect(page, "account-preferences");
  await save(personal);
  expect((await stage.api.get("/me/settings")).values).toEqual({ timezone: "Europe/Prague", maxSteps: 40 });

  await field(page, "Dark").check();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("a person changes their password and enrols a second factor", async ({ admin: page, playwright, baseURL }) => {
  const other = await playwright.request.newContext({ baseURL });
  await expect(await other.post("/api/v1/auth/login", { data: { username: "admin", password } })).toBeOK();
  await page.goto("/account/security");
  await expect(button(page, "End")).toBeVisible();
  await inspect(page, "account-security");
  await confirm(page, "End");
  expect((await other.get("/api/v1/me")).status()).toBe(401);

  const fresh = "a longer passphrase";
  await button(page, "Change password").click();
  await fill(page, { "Current password": password, "New password": fresh, "Repeat the new password": "a slip" });
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("differ");
  await submit(page, "Change password", { "Repeat the new password": fresh });

  await button(page, "Turn on").click();
  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
  await inspect(page, "account-two-factor");
  const totp = new TOTP({ secret: await field(page, "Key").innerText() });
  await field(page, "Code from the app").fill(totp.generate());
  await page.keyboard.press("Enter");
  const codes = (await field(page, "Recovery codes").innerText()).trim().split("\n");
  expect(codes).toHaveLength(10);
  await submit(page, "I have saved it");

  await page.context().clearCookies();
  await page.reload();
  await logIn(page, "admin", fresh);
  await field(page, "Code").fill(codes[0] ?? "");
  await page.keyboard.press("Enter");
  await expect(page.getByText("9 recovery codes left")).toBeVisible();
  await button(page, "Turn off").click();
  await submit(page, "Turn off", { Code: codes[1] ?? "" });
  await expect(button(page, "Turn on")).toBeVisible();
});

test("a token is shown once, and works until it is revoked", async ({ admin: page, request }) => {
  await page.goto("/account/tokens");
  await button(page, "New token").click();
  await field(page, "Name").fill("Nightly <b>report</b>");
  await page.getByLabel("Read only").check();
  await button(page, "Create token").click();
  const token = (await field(page, "Token").innerText()).trim();
  const headers = { Authorization: `Bearer ${token}` };
  await expect(await request.get("/api/v1/me", { headers })).toBeOK();
  await submit(page, "I have saved it");
  await expect(page.locator("body")).not.toContainText(token);
  await expect(row(page, "Nightly <b>report</b>")).toContainText("Read only");
  await inspect(page, "account-tokens");
  await confirm(page, "Revoke", row(page, "Nightly"));
  expect((await request.get("/api/v1/me", { headers })).status()).toBe(401);
});

test("permission rules are added in order, and deleted", async ({ admin: page, stage }) => {
  await page.goto("/account/rules");
  await expect(page.getByText("No rules")).toBeVisible();
  for (const [Command, verdict] of Object.entries({ "git *": "Allow", "git push *": "Ask", "curl * | sh": "Deny" })) {
    await button(page, "New rule").click();
    await field(page, "Verdict").selectOption(verdict);
    await submit(page, "Add rule", { Command });
  }
  await inspect(page, "account-rules");
  await confirm(page, "Delete", row(page, "git push"));
  expect((await stage.api.get("/rules")).items).toMatchObject([
    { tool: "Bash", command: "git *", action: "allow" },
    { tool: "Bash", command: "curl * | sh", action: "deny" },
  ]);
});

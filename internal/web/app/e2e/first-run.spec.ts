import { readFileSync } from "node:fs";
import { expect, inspect, password, test } from "./harness";
import { button, composer, say, sidebar, transcript } from "./harness/chat";
import { openShop, request } from "./shop";

test("a new user gets from the printed link to an approved change", async ({ page, stage }) => {
  const cart = () => readFileSync(`${stage.scene.workspace}/src/cart.js`, "utf8");
  await openShop(stage);
  await page.goto(stage.scene.setupLink);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.getByLabel("Repeat the password").fill("another");
  await button(page, "Continue").click();
  await expect(page.getByRole("alert")).toHaveText("The two passwords differ.");
  await inspect(page, "welcome-password");
  await page.getByLabel("Repeat the password").fill(password);
  await button(page, "Continue").click();

  await expect(page.getByLabel("Service")).toBeVisible();
  await inspect(page, "welcome-model");
  await page.getByLabel("Service").selectOption("Another service");
  await page.getByLabel("Address").fill(stage.scene.modelUrl);
  await page.getByLabel("Model", { exact: true }).fill("sage-large");
  await page.getByLabel("API key").fill("a wrong key");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText(/key/i);
  await expect(page.getByRole("alert")).toBeInViewport({ ratio: 1 });
  expect((await stage.api.get("/providers")).items).toEqual([]);
  await page.getByLabel("API key").fill(stage.scene.modelKey);
  await button(page, "Test and connect").click();
  await expect(page.getByText("Connected.")).toBeVisible();
  await page.getByRole("link", { name: "Continue" }).click();

  await expect(page.getByRole("radio", { name: /^workspace/ })).toBeChecked();
  await inspect(page, "welcome-project");
  await button(page, "Continue").click();

  await expect(composer(page)).toBeFocused();
  await inspect(page, "new");
  await say(page, request);
  const approval = page.getByRole("region", { name: "Edit src/cart.js?" });
  await expect(approval.getByRole("insertion").first()).toHaveText("sum += item.cents;");
  await expect(sidebar(page).getByRole("img", { name: "Needs you" })).toBeVisible();
  expect(cart()).not.toContain("sum += item.cents;");
  await inspect(page, "approval");

  await button(approval, "Allow").click();
  await expect(transcript(page).getByText("Orders that are already placed")).toBeInViewport();
  await expect(transcript(page).getByRole("deletion").first()).toContainText("Math.round(item.cents");
  await expect(page.locator(".hljs-number").first()).toHaveCSS("color", "rgb(133, 83, 10)");
  expect(cart()).toContain("sum += item.cents;");
  await inspect(page, "chat");
});

test("a provider that is there can be tested, and a folder becomes the project", async ({ admin: page, stage }) => {
  stage.write("shop/README.md", "");
  await page.goto("/welcome");
  await button(page, "Test the connection").click();
  await expect(page.getByText("Connected.")).toBeVisible();
  await page.getByRole("link", { name: "Continue" }).click();
  await page.getByLabel("Another folder").check();
  await page.getByLabel("Path").fill(`${stage.scene.workspace}/shop/`);
  await button(page, "Continue").click();
  await expect(button(page, "Project: shop")).toBeVisible();

  await page.goto(stage.scene.setupLink);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.getByLabel("Repeat the password").fill(password);
  await button(page, "Continue").click();
  await expect(page.getByRole("heading", { name: "This link does not work" })).toBeVisible();
});

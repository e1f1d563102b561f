import { readFileSync } from "node:fs";
import { expect, inspect, test } from "./harness";
import { button, field, region, row } from "./harness/forms";

test("usage is what the model reported, and an unknown price stays unknown", async ({ admin: page, stage }) => {
  await page.goto("/usage");
  await expect(page.getByText("No usage in this period")).toBeVisible();

  const { modelUrl: baseUrl, modelKey: apiKey } = stage.scene;
  const models = [{ id: "owl", contextWindow: 32_000 }];
  await stage.api.post("/providers", { body: { name: "attic", api: "openai-chat", baseUrl, apiKey, models } });
  await stage.script({
    Priced: [{ text: "Done", usage: { input: 100_000, output: 20_000, cacheRead: 50_000 } }],
    Unpriced: [{ text: "Done", usage: { input: 1_234, output: 56 } }],
  });
  const model = (name: string) => row(region(page, "By model"), name).getByRole("cell");

  const { id } = await stage.api.post("/conversations", { body: { title: "Local", model: "attic/owl" } });
  await stage.api.post("/conversations/{id}/messages", { path: { id }, body: { text: "Unpriced" } });
  await expect(model("owl")).toHaveText(["attic/owl", "1", "1,234", "0", "56", "Unknown"]);
  await expect(page.getByRole("main")).not.toContainText("Cost$0.00");
  await page.getByRole("link", { name: "Home", exact: true }).click();
  const spend = region(page, "Spend").getByRole("link");
  await expect(spend).toHaveText(["Today (UTC) Unknown", "This month Unknown", "Tokens 1.3K"]);
  await inspect(page, "home-unpriced");
  await page.goBack();

  await stage.converse("Priced", { title: "One" });
  await stage.converse("Priced", { title: "Two" });
  // Each is $0.30 in, $0.30 out and $0.015 from the cache.
  await expect(model("sage")).toHaveText(["acme/sage-large", "2", "200,000", "100,000", "40,000", "$1.23"]);
  const sums = ["3", "201,234", "100,000", "40,056", "$1.23 + unknown"];
  await expect(region(page, "By account").getByRole("cell")).toHaveText(["admin", ...sums]);
  await expect(region(page, "By origin").getByRole("cell")).toHaveText(["Own chat", ...sums]);

  const me = await stage.api.get("/me");
  await stage.api.patch("/users/{id}", { path: { id: me.id }, body: { monthlyCap: 5_000_000 } });
  await page.reload();
  await expect(region(page, "Monthly caps")).toContainText("$1.23 of $5.00");
  await expect(page.getByRole("img", { name: "Cost by day" })).toBeVisible();
  await inspect(page, "usage");
  await button(page, "Show as table").click();
  await expect(region(page, "By day").getByRole("cell")).toHaveText([/\d{4}/, ...sums]);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download CSV" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toMatch(
    /acme\/sage-large,\d+,admin,own,,,2,0,200000,40000,100000,0,1230000/,
  );

  await field(page, "Period").selectOption("Last month");
  await page.reload();
  await expect(page.getByText("No usage in this period")).toBeVisible();
  await field(page, "Period").selectOption("Choose days");
  await field(page, "To").fill("2001-01-01");
  await expect(page.getByRole("alert")).toContainText("is after");

  await page.goto("/");
  await expect(spend.first()).toHaveText("Today (UTC) $1.23 + unknown");
});

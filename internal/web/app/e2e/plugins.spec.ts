import { expect, inspect, test } from "./harness";
import { button, field, fill, region, save } from "./harness/forms";

test.use({ binary: "forecast" });

test("a plugin's forms are drawn from what it declares, and never show a secret", async ({ admin: page, stage }) => {
  const path = { name: "forecast" };
  await page.goto("/admin/plugins");
  await expect(page.getByText("Tells the weather.")).toBeVisible();
  await inspect(page, "admin-plugins");
  await page.getByRole("link", { name: "forecast" }).click();

  const settings = region(page, "Settings");
  const stored = () => stage.api.get("/settings/plugins/{name}", { path });
  await fill(settings, { "Days ahead": "5", "Service key": "hunter2" });
  await field(settings, "Storm alerts").selectOption("Off");
  await save(settings);
  await expect(field(settings, "Service key")).toHaveValue("");
  await field(settings, "Region").fill("asia");
  await save(settings);
  expect(await stored()).toMatchObject({ values: { days: 5, alerts: false, region: "asia" }, secretsSet: ["apiKey"] });
  await inspect(page, "admin-plugin");
  await button(settings, "Clear").click();
  await field(settings, "Days ahead").clear();
  await save(settings);
  const { values, secretsSet } = await stored();
  expect({ values, secretsSet }).toEqual({ values: { alerts: false, region: "asia" }, secretsSet: [] });

  const defaults = region(page, "Defaults for people");
  await field(defaults, "Home town").fill("Truro");
  await expect(field(defaults, "Station key")).toBeHidden();
  await save(defaults);
  expect((await stage.api.get("/settings/plugins/{name}/defaults", { path })).values).toEqual({ town: "Truro" });

  await page.goto("/account");
  const own = region(page, "Plugin: forecast");
  await fill(own, { "Home town": "Brno", "Station key": "mine" });
  await save(own);
  expect(await stage.api.get("/me/settings/plugins/{name}", { path })).toMatchObject({
    values: { town: "Brno" },
    secretsSet: ["stationKey"],
  });
});

test("a plugin's page comes and goes with it, and enabling offers the grant", async ({ admin: page, stage }) => {
  const link = page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Weather" });
  await page.goto("/admin/plugins/forecast");
  await button(page, "Disable").click();
  await expect(button(page, "Delete its data…")).toBeVisible();
  await expect(link).toHaveCount(0);

  await stage.api.patch("/users/{id}", { path: { id: "1" }, body: { plugins: [], tools: [] } });
  await page.reload();
  await button(page, "Enable").click();
  await expect(page.getByRole("checkbox", { name: /Grant it/ })).toBeChecked();
  await button(page.getByRole("dialog"), "Enable").click();
  await link.click();
  await expect(page.frameLocator("iframe").getByText("Sunny for admin")).toBeVisible();
});

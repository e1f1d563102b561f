import { expect, inspect, test } from "./harness";
import { button, confirm, field, fill, submit } from "./harness/forms";

test("a job is added and run, its answer reaches the bell, and the changelog is read", async ({ admin: page }) => {
  const nav = page.getByRole("navigation", { name: "Main" });
  const dialog = page.getByRole("dialog");
  await page.goto("/p/cron");
  await button(page, "New job").click();
  await fill(dialog, { Name: "Harbour", Prompt: "Count the ships.", Schedule: "daily 25:00" });
  await button(dialog, "Add job").click();
  await expect(dialog.getByText("is not a time of day")).toBeVisible();
  await inspect(page, "cron-form");
  await submit(page, "Add job", { Schedule: "weekly sun 20:00" });

  await button(page, "Run now").click();
  await expect(page.getByText("Done", { exact: true })).toBeVisible();
  await button(page, "Edit").click();
  await field(dialog, "Calls that need approval").selectOption("Allow all");
  await submit(page, "Save");
  await expect(page.getByText("Allows all")).toBeVisible();
  await button(page, "Pause").click();
  await expect(button(page, "Resume")).toBeVisible();
  await inspect(page, "cron");
  await confirm(page, "Remove");

  await button(page, "New job").click();
  await field(dialog, "Runs").selectOption("When its webhook is called");
  await fill(dialog, { Name: "Deploys", Prompt: "Look." });
  await button(dialog, "Add job").click();
  await expect(dialog.getByText("/hooks/cron/")).toBeVisible();
  await button(dialog, "I have saved it").click();

  await nav.getByRole("link", { name: "Alerts: 1" }).click();
  await expect(page.getByText("Harbour: OK")).toBeVisible();
  await inspect(page, "alerts");
  await button(page, "Dismiss").click();
  await expect(nav.getByRole("link", { name: "Alerts", exact: true })).toBeVisible();

  await nav.getByRole("link", { name: "What's new 1" }).click();
  await expect(page.getByText("Schedules and webhooks")).toBeVisible();
  await expect(nav.getByRole("link", { name: "What's new", exact: true })).toBeVisible();
});

import { expect, inspect, test } from "./harness";
import { say, sidebar } from "./harness/chat";
import { button, confirm, field, region, row, submit } from "./harness/forms";

test("memories are written, shared, merged, restored and shown where they were recalled", async ({
  admin: page,
  stage,
}) => {
  await page.goto("/memory");
  await expect(page.getByText("No memories yet")).toBeVisible();
  await page.getByRole("link", { name: "Categories" }).click();
  await button(page, "New category").click();
  await submit(page, "Save", { Name: "Pets", Description: "The animals of the house" });
  await button(page, "New category").click();
  await field(page, "Recalled in").selectOption({ index: 1 });
  await page.getByLabel("Share with the project").check();
  await submit(page, "Save", { Name: "Team" });
  await expect(row(page, "Team")).toContainText("Shared");
  await inspect(page, "memory-categories");

  await page.getByRole("link", { name: "Memories" }).click();
  const dialog = page.getByRole("dialog");
  for (const [Text, label] of [
    ["The dog is named Rex.", "None"],
    ["The dog is a <b>beagle</b>.", "None"],
    ["Deploys happen on Tuesdays.", "Team (shared)"],
  ] as const) {
    await button(page, "New memory").click();
    await field(dialog, "Category").selectOption({ label });
    await submit(page, "Save", { Text });
  }
  const items = page.getByRole("list", { name: "Memories" }).getByRole("listitem");
  await expect(items).toContainText(["Vitality 50Shared by admin", "<b>beagle</b>", "Rex"]);
  await inspect(page, "memory");
  await field(page, "Search").fill("dogs");
  await expect(items).toHaveCount(2);
  for (const box of await items.getByRole("checkbox").all()) await box.check();
  await button(page, "Merge").click();
  await submit(page, "Save", { Text: "The dog Rex is a beagle." });
  await expect(items).toHaveCount(1);
  await field(page, "Search").clear();
  await field(page, "Status").selectOption("deleted");
  await confirm(page, "Purge", items.filter({ hasText: "named Rex" }));
  await expect(items).toHaveCount(1);
  await button(items, "Restore").click();
  await expect(page.getByText("No memories match")).toBeVisible();

  await stage.script({ categories: [{ text: '{"1": "Pets", "2": "Pets"}' }] });
  await page.getByRole("link", { name: "Upkeep" }).click();
  await button(page, "Recategorize").click();
  await expect(page.getByText("2 of 2 done")).toBeVisible();
  await inspect(page, "memory-upkeep");

  await page.goto("/new");
  await say(page, "When do deploys happen?");
  await button(page, "Recalled 1 memory").click();
  await expect(page.getByText("Deploys happen on Tuesdays.")).toBeVisible();
  await inspect(page, "memory-recalled");

  await stage.age();
  await stage.script({ title: [{ text: "- You asked about **deploys**." }] });
  await page.goto("/");
  await expect(region(page, "Yesterday")).toContainText("You asked about deploys.");
  await inspect(page, "home-digest");

  await sidebar(page).getByRole("button", { name: "Search" }).click();
  await page.getByRole("combobox").fill("vitality half-life");
  await page.getByRole("option", { name: "Help: Memory: Vitality" }).click();
  await expect(page.getByRole("main").getByRole("heading", { level: 2 }).first()).toHaveText("Memory: Vitality");
  await inspect(page, "help");
});

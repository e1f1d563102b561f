import { call, expect, inspect, test } from "./harness";
import { button, composer, say, transcript } from "./harness/chat";

test("a plan is edited and approved, and a goal runs to its budget", async ({ admin: page, stage }) => {
  const plan = "## Approach\n\n1. Add an index on `orders.created_at`.\n2. Measure the <b>report</b> again.";
  const subgoals = [{ text: "Profile the report", done: true }, { text: "Add the index" }];
  await stage.script({
    "Speed up": [
      call("ExitPlanMode", { plan }),
      { text: "Under way." },
      call("Goal", { subgoals }),
      { text: "Profiled." },
      { text: "Still at it." },
    ],
  });
  await page.goto("/new");
  await button(page, "Mode: Ask").click();
  await page.getByRole("menuitemradio", { name: /^Plan/ }).click();
  await say(page, "Speed up the monthly report");
  await expect(transcript(page).getByRole("heading", { name: "Approach" })).toBeVisible();
  await expect(button(page, "Mode: Plan")).toBeVisible();
  await inspect(page, "plan");
  await button(page, "Edit…").click();
  await page.getByLabel("The plan, in Markdown").fill("Only the index.");
  await button(page, "Approve my version").click();
  await expect(transcript(page).getByText("Under way.")).toBeVisible();
  await expect(button(page, "Mode: Ask")).toBeVisible();

  await say(page, "/goal draft Get the report under a second");
  await expect(page.getByText("Goal (draft)")).toBeVisible();
  await composer(page).press("Escape");
  await button(page, "Edit the goal").click();
  await page.getByLabel("Most turns").fill("2");
  await button(page, "Save").click();
  await button(page, "Start the goal").click();
  const goal = page.getByRole("region", { name: "Goal" });
  await expect(goal).toContainText("budget of turns (2) is spent");
  await goal.getByRole("button", { name: /under a second/ }).click();
  await expect(goal.getByRole("listitem").getByRole("img", { name: "Done" })).toHaveCount(1);
  await inspect(page, "goal");
});

test.describe(() => {
  test.use({ binary: "forecast" });

  test("a plugin shows a card, and a view that waits", async ({ admin: page, stage }) => {
    await stage.script({ Weather: [call("Forecast", {}), { text: "Noted." }] });
    await page.goto(`/c/${await stage.converse("Weather, please", { yolo: true })}`);
    await page.getByRole("region", { name: "Stations" }).getByRole("button").click();
    await expect(page.getByRole("listitem").filter({ hasText: "Hilltop" })).toBeVisible();
    await inspect(page, "view");
    await page.getByLabel("Another town").fill("null");
    await button(page, "Answer").click();
    await transcript(page)
      .getByRole("button", { name: /Forecast/ })
      .click();
    await expect(transcript(page).getByText("Sunny in null")).toBeVisible();
  });
});

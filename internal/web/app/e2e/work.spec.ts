import type { Page } from "@playwright/test";
import { call, expect, inspect, test } from "./harness";
import { button, composer, transcript } from "./harness/chat";

const rail = (page: Page) => page.getByRole("complementary", { name: "Work" });

test("a tree of sub-agents updates live, and each has a transcript", async ({ admin: page, stage }) => {
  await stage.script({
    "Review the checkout": [
      {
        text: "I'll split this in two.",
        calls: [
          { name: "Delegate", arguments: { name: "Payment flow", task: "Read the payment code" } },
          { name: "Delegate", arguments: { name: "Accessibility", task: "Check the forms", model: "acme/sage-mini" } },
        ],
      },
      { text: "Both are under way." },
      { text: "Noted." },
    ],
    "Read the payment": [
      call("Delegate", { name: "Refunds", task: "Trace a refund", background: false }),
      { text: "Payments are sound." },
    ],
    "Trace a refund": [call("Bash", { command: "touch refund.log" }), { text: "Refunds work." }],
    "Check the forms": [{ text: "Looking", hold: "never" }],
  });
  await page.goto(`/c/${await stage.converse("Review the checkout before Friday's release")}`);
  const child = (name: string) => rail(page).getByRole("link", { name });
  const branch = rail(page).getByRole("listitem").filter({ hasText: "Payment flow" });
  await expect(branch.getByRole("list").getByRole("link")).toHaveAccessibleName(/^Needs you Refunds/);
  await expect(child("Accessibility")).toHaveAccessibleName(/^Working Accessibility sage-mini/);
  await inspect(page, "children");

  await button(transcript(page), "Allow").click();
  await expect(child("Refunds")).toHaveAccessibleName(/^Done/);
  await expect(child("Payment flow")).toHaveAccessibleName(/^Done Payment flow sage-large · \$0\.0\d/);
  await button(rail(page), "Stop Accessibility").click();
  await expect(child("Accessibility")).toHaveAccessibleName(/^Stopped/);
  await transcript(page).getByRole("button", { name: "Result Payment flow" }).click();
  await expect(transcript(page).getByText("Payments are sound.")).toBeVisible();

  await page.reload();
  await expect(button(rail(page), "Sub-agents of Accessibility")).toBeHidden();
  await button(rail(page), "Sub-agents of Payment flow").click();
  await child("Refunds").click();
  await expect(transcript(page).getByText("Refunds work.")).toBeVisible();
  await expect(composer(page)).toHaveCount(0);
  await inspect(page, "child");
  await page.getByRole("link", { name: "Back to its parent" }).click();
  await expect(transcript(page).getByText("Payments are sound.")).toBeVisible();
});

test("a workflow's graph updates live, and it can be stopped and resumed", async ({ admin: page, stage }) => {
  const nodes = [
    { id: "changes", task: "List the changes" },
    { id: "tests", task: "Run the suite", deps: ["changes"] },
    { id: "notes", task: "Draft the notes", deps: ["changes"] },
    { id: "publish", task: "Tag it", deps: ["tests", "notes"], approval: true },
  ];
  await stage.script({
    "Prepare release": [
      {
        text: "I'll collect the changes first, then test and write the notes side by side.",
        ...call("WorkflowStart", { title: "Release 2.4", nodes }),
      },
      {
        text: "The release is under way:\n\n1. **changes** lists what was merged since 2.3.\n2. **tests** and **notes** then run in parallel.\n3. **publish** waits for your approval before it tags anything.\n\nYou can close this tab. I'll report when it is done.",
      },
      { text: "Noted." },
    ],
    "List the changes": [{ hold: "changes", more: ["14 changes since 2.3, and **none** breaks the API."] }],
    "Run the suite": [{ hold: "tests", more: ["All pass."] }],
  });
  await page.goto(`/c/${await stage.converse("Prepare release 2.4, and ask me before publishing")}?work=open`);
  const expectNodes = async (...names: string[]) => {
    for (const name of names) await expect(button(rail(page), name)).toBeVisible();
  };
  await expectNodes("Working changes", "Pending tests", "Pending publish");
  await expect(page.locator(".react-flow__edge")).toHaveCount(4);
  await stage.release("changes");
  await expectNodes("Done changes", "Working tests", "Done notes");
  await button(rail(page), "Done changes").click();
  await expect(rail(page).getByRole("region", { name: "Step changes" })).toContainText("14 changes since 2.3");
  await inspect(page, "workflow");
  await button(rail(page), "Enlarge the graph").click();
  await expect(button(page.getByRole("dialog"), "Working tests")).toBeVisible();
  await inspect(page, "workflow-large");
  await page.setViewportSize({ width: 375, height: 740 });
  await expect(button(page.getByRole("dialog", { name: "Release 2.4" }), "Done notes")).toBeInViewport({ ratio: 1 });
  await page.setViewportSize({ width: 1280, height: 800 });
  await button(page, "Close").click();

  await button(rail(page), "Stop").click();
  await expect(rail(page).getByText("Stopped", { exact: true })).toBeVisible();
  await stage.release("tests");
  await button(rail(page), "Resume").click();
  await expectNodes("Done tests", "Needs you publish");
  await button(page.getByRole("region", { name: "Start the step “publish”?" }), "Allow").click();
  await expect(rail(page).getByText("4 of 4 done")).toBeVisible();
});

test("a command moves to the background, and is ended there", async ({ admin: page, stage }) => {
  await stage.script({ Serve: [call("Bash", { command: "sleep 600" }), { text: "It is up." }] });
  await page.goto(`/c/${await stage.converse("Serve the shop", { yolo: true })}?work=open`);
  await button(rail(page), "To background").click();
  await expect(page.getByText("It is up.")).toBeVisible();
  await expect(rail(page).getByText("Background job")).toBeVisible();
  await inspect(page, "processes");
  await button(rail(page), "End sleep 600").click();
  await expect(rail(page).getByText("Nothing runs here")).toBeVisible();
});

import { call, expect, inspect, test } from "./harness";
import { button, transcript } from "./harness/chat";

test("a skill is added, and a script's calls show in the conversation", async ({ admin: page, stage }) => {
  await page.goto("/p/skills");
  await button(page, "Add a skill").click();
  await page.getByLabel("SKILL.md").fill("---\nname: knots\ndescription: Use for nœuds.\n---\nLeft over right.");
  await button(page, "Save").click();
  await expect(page.getByRole("cell", { name: "knots Use for nœuds." })).toBeVisible();
  await inspect(page, "skills");

  await stage.script({
    Tie: [call("exec", { source: 'return await tools.Skill({ name: "knots" })' }), { text: "Tied." }],
  });
  await page.goto(`/c/${await stage.converse("Tie it")}`);
  await expect(transcript(page).getByText("Tied.")).toBeVisible();
  await transcript(page)
    .getByRole("button", { name: /^Skill/ })
    .click();
  await expect(transcript(page).getByText("Left over right.")).toBeVisible();
  await inspect(page, "script");
});

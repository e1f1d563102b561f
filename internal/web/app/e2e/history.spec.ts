import { existsSync, readFileSync } from "node:fs";
import { call, expect, inspect, test } from "./harness";
import { button, composer, expectMessages, say, sidebar, transcript } from "./harness/chat";

test("a conversation is retried, forked, edited and rewound", async ({ admin: page, stage }) => {
  await stage.script({
    Hello: [{ status: 400, message: "Not today" }],
    "Write a report": [
      call("Write", { file_path: "report.txt", content: "All is well." }),
      call("ShareFile", { file_path: "report.txt" }),
      { text: "Here it is" },
    ],
  });
  await page.goto(`/c/${await stage.converse("Hello", { yolo: true })}`);
  await expect(button(page, "Retry")).toBeVisible();
  await stage.script({ Hello: [{ text: "Good morning" }] });
  await button(page, "Retry").click();
  await expect(page.getByText("Good morning")).toBeVisible();
  const greeting = ["Hello", "Not today", "Go on from where it stopped", "Good morning"];
  await expectMessages(page, greeting);

  await say(page, "Write a report");
  await expectMessages(page, [...greeting, "Write a report", "Write", "ShareFile", "Here it is"]);
  const downloading = page.waitForEvent("download");
  await transcript(page)
    .getByRole("link", { name: /report\.txt/ })
    .click();
  expect(readFileSync(await (await downloading).path(), "utf8")).toBe("All is well.");
  await button(page, "Rewind to here").last().focus();
  await inspect(page, "shared-file");

  await button(page, "Rewind to here").last().click();
  await page.getByRole("switch", { name: "Also restore 1 file" }).click();
  await inspect(page, "rewind");
  await button(page, "Rewind").click();
  await expectMessages(page, greeting);
  await expect(composer(page)).toHaveValue("Write a report");
  await expect(transcript(page).getByText("Write a report")).toBeHidden();
  expect(existsSync(`${stage.scene.workspace}/report.txt`)).toBe(false);

  await button(page, "Fork from here").click();
  await expect(page.getByRole("heading", { name: "Hello (fork)" })).toBeVisible();
  await button(page, "Edit and resend").click();
  await page.getByLabel("New text").fill("Good day");
  await button(page, "Resend").click();
  await expectMessages(page, ["Good day", "OK"]);
  await sidebar(page).getByRole("link", { name: "Hello", exact: true }).click();
  await expectMessages(page, greeting);

  await page.goto("/admin/conversations");
  await expect(page.getByRole("row")).toContainText(["Tokens", "Hello", "Hello (fork)"]);
  await inspect(page, "admin-conversations");
});

test("a large upload outlasts a restart, and a model names the conversation", async ({ admin: page, stage }) => {
  await stage.set({ modelTitles: true });
  await page.goto("/new");
  const buffer = Buffer.alloc(9 << 20, "large ");
  await page.locator("input[type=file]").setInputFiles({ name: "large.txt", mimeType: "text/plain", buffer });
  const offsets: string[] = [];
  await page.route(/uploads\/\w+\?offset=/, async (route) => {
    if (offsets.push(new URL(route.request().url()).search) === 2) {
      await stage.kill();
      await stage.start();
      await route.abort();
    } else await route.continue();
  });
  await say(page, "Take this");
  await expectMessages(page, ["large.txt", "OK"]);
  expect(offsets).toEqual([0, 4 << 20, 4 << 20, 8 << 20].map((offset) => `?offset=${offset}`));
  expect(readFileSync(`${stage.scene.workspace}/uploads/large.txt`).equals(buffer)).toBe(true);
  await expect(sidebar(page).getByRole("link", { name: "OK", exact: true })).toBeVisible();
});

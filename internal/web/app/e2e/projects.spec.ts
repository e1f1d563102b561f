import type { Page } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, expect, inspect, password, test, type Stage } from "./harness";
import { out } from "./harness/build";
import { expectMessages, say, sidebar, transcript } from "./harness/chat";
import { button, confirm, field, logIn, region, row, save, submit } from "./harness/forms";

const deleted = (page: Page) => page.getByText("The project has been deleted");

function folderWithNote(name: string): string {
  const path = test.info().outputPath(name);
  mkdirSync(path, { recursive: true });
  writeFileSync(join(path, "note.txt"), "mine");
  return path;
}

/** Runs the real `elowen connect`, and returns what ends it. */
function connect({ scene }: Stage, dir: string): () => Promise<unknown> {
  const env = {
    HOME: folderWithNote("home"),
    PATH: process.env.PATH,
    ELOWEN_URL: scene.url,
    ELOWEN_TOKEN: scene.token,
  };
  const child = spawn(join(out, "elowen"), ["connect", "--name", "studio", "--dir", dir], { env, stdio: "ignore" });
  const exit = once(child, "close");
  return () => {
    child.kill();
    return exit;
  };
}

async function moveTo(page: Page, name: string): Promise<void> {
  await button(page, "Move").click();
  await page.getByRole("menuitemradio", { name }).click();
  await expect(button(page, `Project: ${name}`)).toBeVisible();
  await expect(button(page, "Move")).toBeHidden();
}

test("a managed project is created, limited, used and restored from a snapshot", async ({ admin: page, stage }) => {
  await page.goto("/");
  await sidebar(page).getByRole("link", { name: "Projects" }).click();
  await button(page, "New project").click();
  await submit(page, "Create", { Name: "Garden" });
  await field(page, "Memory (MiB)").fill("512");
  await page.getByRole("switch", { name: "Network" }).click();
  await save(page);
  const path = { id: page.url().split("/").at(-1) ?? "" };
  expect(await stage.api.get("/projects/{id}/sandbox", { path })).toMatchObject({
    network: true,
    limits: { memoryMiB: 512, cpus: 2 },
  });

  await stage.script({ Plant: [call("Bash", { command: "echo rose > /garden/bed" }), { text: "Planted" }] });
  await button(page, "New conversation here").click();
  await button(page, "Mode: Ask").click();
  await page.getByRole("menuitemradio", { name: "Yolo" }).click();
  await say(page, "Plant it");
  await expect(transcript(page).getByText("Planted")).toBeVisible();

  await page.goto(`/projects/${path.id}`);
  await button(page, "Take snapshot").click();
  await submit(page, "Take snapshot", { Name: "Spring" });
  await inspect(page, "project");
  const bed = join(stage.scene.home, "projects", path.id, "files", "bed");
  writeFileSync(bed, "weeds");
  await confirm(page, "Restore");
  expect(readFileSync(bed, "utf8")).toBe("rose\n");
  await confirm(page, "Delete", region(page, "Snapshots"));
  await expect(page.getByText("No snapshots yet")).toBeVisible();
});

test("deleting keeps the files, unless their path is confirmed", async ({ admin: page, stage }) => {
  const path = folderWithNote("shop");
  const dialog = page.getByRole("dialog");
  async function createAndAsk() {
    await page.goto("/projects");
    await button(page, "New project").click();
    await dialog.getByRole("radio", { name: "Server folder" }).check();
    await submit(page, "Create", { Name: "Outlet", Path: path });
    await stage.api.post("/conversations", { body: { title: "Kept", projectId: page.url().split("/").at(-1) } });
    await button(page, "Delete project").click();
    await expect(dialog).toContainText("It has 1 conversation.");
  }
  await createAndAsk();
  await submit(page, "Delete project");
  await expect(deleted(page)).toBeVisible();
  expect(existsSync(join(path, "note.txt"))).toBe(true);

  await createAndAsk();
  await dialog.getByRole("radio", { name: "Delete the files too" }).check();
  await field(dialog, "Enter the path to confirm").fill(`${path}/other`);
  await expect(button(dialog, "Delete with its files")).toBeDisabled();
  await inspect(page, "project-delete");
  await submit(page, "Delete with its files", { "Enter the path to confirm": path });
  await expect(deleted(page)).toBeVisible();
  expect(existsSync(path)).toBe(false);
});

test("an offline computer blocks its deletion by name, until it connects", async ({ admin: page, stage }) => {
  const dir = folderWithNote("shop");
  await stage.api.post("/projects", { body: { name: "Garden", kind: "managed" } });
  await page.goto("/projects");
  let disconnect = connect(stage, dir);
  try {
    await expect(row(page, "studio")).toContainText("Online");
    await disconnect();
    await expect(row(page, "studio")).toContainText("Offline");
    await inspect(page, "projects");
    const projectId = (await stage.api.get("/computers")).items[0]?.id ?? "";
    const stuck = await stage.api.post("/conversations", { body: { projectId } });
    await page.getByRole("link", { name: "studio" }).click();
    await confirm(page, "Delete project");
    await expect(region(page, "Deletion")).toContainText("Waiting for: computer. The computer studio is offline");
    const retried = page.waitForResponse((response) => response.request().method() === "POST");
    await button(page, "Try again").click();
    expect(await (await retried).json()).toMatchObject({ done: false, blockedBy: "computer" });
    await inspect(page, "project-blocked");

    await page.goto(`/c/${stuck.id}`);
    await expect(page.getByText("studio is being deleted")).toBeVisible();
    await button(page, "Project: studio").click();
    await expect(page.getByRole("menuitemradio", { name: "Garden" })).toBeVisible();
    await expect(page.getByRole("menuitemradio", { name: "studio" })).toBeHidden();
    await page.keyboard.press("Escape");
    await moveTo(page, "Garden");

    await page.goto(`/projects/${projectId}`);
    await expect(page.getByText("Being deleted")).toBeVisible();
    disconnect = connect(stage, dir);
    await expect(deleted(page)).toBeVisible();
    expect(existsSync(dir)).toBe(true);
  } finally {
    await disconnect();
  }
});

test("a conversation is moved when it has no project, or waits for a computer", async ({ admin: page, stage }) => {
  const { id, projectId } = await stage.api.post("/conversations", { body: { title: "Homeless" } });
  await page.goto(`/c/${id}`);
  await stage.api.post("/projects/{id}/deletion", { path: { id: projectId }, body: {} });
  await expect(page.getByText("Its project was deleted")).toBeVisible();
  await expect(page.getByRole("link", { name: "Add a project" })).toBeVisible();

  await stage.api.post("/projects", { body: { name: "Garden", kind: "managed" } });
  await stage.api.post("/computers", { body: { name: "laptop", dirs: ["/home/you/shop"] } });
  await page.reload();
  await button(page, "Move").click();
  await expect(page.getByRole("menuitemradio", { name: "laptop" })).toContainText("Offline");
  await page.keyboard.press("Escape");
  await inspect(page, "project-gone");
  await moveTo(page, "laptop");
  await say(page, "Hello");
  await expect(region(page, "Waiting for a computer")).toBeVisible();
  await moveTo(page, "Garden");
  await expectMessages(page, ["Hello", "The working directory is now /garden", "OK"]);
});

test("an owner can only narrow a sandbox, and an administrator cannot strand them", async ({ admin: page, stage }) => {
  await stage.api.post("/users", { body: { username: "support", password, personalProject: true } });
  await page.goto("/projects");
  await expect(row(page, "workspace")).toBeVisible();
  await expect(row(page, "Not a member")).toBeHidden();
  await field(page, "Show everyone's projects").click();
  await row(page, "Not a member").getByRole("link").click();
  await button(page, "Delete project").click();
  await expect(page.getByRole("alert")).toContainText("support would be left without a project");
  await expect(button(page.getByRole("dialog"), "Delete project")).toBeDisabled();
  await inspect(page, "project-stranded");

  await page.context().clearCookies();
  await page.reload();
  await logIn(page, "support", password);
  await expect(page.getByRole("switch", { name: "Network" })).toBeDisabled();
  await expect(field(page, "Runtime")).toBeDisabled();
  await field(page, "CPUs").fill("0.5");
  await save(page);
  await expect(field(page, "CPUs")).toHaveAttribute("max", "0.5");
  await page.getByRole("link", { name: "All projects" }).click();
  await button(page, "New project").click();
  await expect(page.getByRole("radio")).toHaveCount(0);
  await inspect(page, "project-new");
  await submit(page, "Create", { Name: "Second" });
  await confirm(page, "Delete project");
  await expect(deleted(page)).toBeVisible();
});

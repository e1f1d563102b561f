import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { call, expect, inspect, password, test as base } from "./harness";
import { out } from "./harness/build";
import { button, confirm, field, logIn } from "./harness/forms";

/** Another person's machine: a home of its own, in which the real command runs. */
class Laptop {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "laptop-")));
  private readonly started: { child: ChildProcess; exit: Promise<unknown> }[] = [];

  run(...args: string[]) {
    const child = spawn(join(out, "elowen"), args, { env: { HOME: this.home, PATH: process.env.PATH } });
    const exit = once(child, "close").then(([status]) => status as number | null);
    this.started.push({ child, exit });
    let said = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (said += String(chunk)));
    return { exit, said: () => said };
  }

  async beginLogin(url: string) {
    const login = this.run("login", url);
    await expect.poll(login.said).toContain("approve the login");
    const link = new URL(/http\S+\/device\S+/.exec(login.said())?.[0] ?? "");
    return { ...login, link: link.href, code: link.searchParams.get("code") ?? "" };
  }

  async close() {
    for (const { child } of this.started) child.kill();
    await Promise.all(this.started.map(({ exit }) => exit));
    rmSync(this.home, { recursive: true });
  }
}

const test = base.extend<{ laptop: Laptop }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  laptop: async ({}, use) => {
    const laptop = new Laptop();
    await use(laptop);
    await laptop.close();
  },
});

test("a login is approved, and its computer comes online, works and is revoked", async ({
  admin: page,
  stage,
  laptop,
}) => {
  const login = await laptop.beginLogin(stage.scene.url);
  await page.context().clearCookies();
  await page.goto(login.link);
  await logIn(page, "admin", password);
  await expect(page.getByText(login.code)).toBeVisible();
  await expect(page.getByText("only a login that you have just started")).toBeVisible();
  await inspect(page, "device");
  await button(page, "Approve").click();
  expect(await login.exit).toBe(0);
  await expect(stage.api.get("/auth/device/codes/{id}", { path: { id: login.code } })).rejects.toThrow("used");

  await page.getByRole("link", { name: "See your computers" }).click();
  await expect(page.getByText("No computer is paired")).toBeVisible();
  await expect(field(page, "Login command")).toHaveText(`elowen login ${stage.scene.url}`);
  const dir = join(laptop.home, "shop");
  mkdirSync(dir);
  const connect = laptop.run("connect", "--name", "studio", "--dir", dir);
  const computer = page.getByRole("article", { name: "studio" });
  await expect(computer).toContainText("Online");
  await expect(computer).toContainText(dir);
  await inspect(page, "account-computers");

  const usage = { input: 100_000, output: 0 };
  await stage.script({
    Look: [
      { ...call("Bash", { command: "true" }), usage },
      { text: "Done", usage },
    ],
  });
  const projectId = (await stage.api.get("/computers")).items[0]?.id;
  const { id } = await stage.api.post("/conversations", { body: { projectId, title: "On the laptop", yolo: true } });
  await stage.api.post("/conversations/{id}/messages", { path: { id }, body: { text: "Look" } });
  await expect.poll(async () => (await stage.api.get("/me")).spend).toBe(600_000);
  await button(computer, "Activity").click();
  await expect(page.getByRole("cell")).toHaveText([/\d{4}/, "1", "0", "2", "$0.60"]);
  await page.keyboard.press("Escape");

  await confirm(page, "Revoke", computer);
  await expect(computer).toContainText("Revoked");
  expect(await connect.exit).not.toBe(0);
});

test("a code can be typed, and a login denied", async ({ admin: page, stage, laptop }) => {
  const login = await laptop.beginLogin(stage.scene.url);
  await page.goto("/device");
  await field(page, "Code").fill("AAAA-BBBB-CCCC");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("wrong, used or expired");
  await inspect(page, "device-code");
  await field(page, "Code").fill(` ${login.code.toLowerCase().replaceAll("-", " ")}`);
  await page.keyboard.press("Enter");
  await button(page, "Deny").click();
  await expect(page.getByRole("heading", { name: "Login denied" })).toBeVisible();
  expect(await login.exit).not.toBe(0);
});

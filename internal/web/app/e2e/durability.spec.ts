import { expect, test } from "./harness";
import { button, composer, expectMessages, say, transcript } from "./harness/chat";

const story = { Tell: [{ text: "Once upon a time ", hold: "half", more: ["it ended well."] }] };

test("a reload mid-reply keeps the reply and the draft", async ({ admin: page, stage }) => {
  await stage.script(story);
  await page.goto(`/c/${await stage.converse("Tell a story")}`);
  await expect(page.getByText("Once upon a time")).toBeVisible();
  await composer(page).fill("Half a thought");
  await page.reload();
  await expect(page.getByText("Once upon a time")).toBeVisible();
  await expect(composer(page)).toHaveValue("Half a thought");
  await stage.release("half");
  await expectMessages(page, ["Tell a story", /^Once upon a time it ended well\./]);
  await expect(page.getByText("Once upon a time")).toHaveCount(1);
});

test("killing the daemon mid-reply loses nothing and repeats nothing", async ({ admin: page, stage }) => {
  await stage.script(story);
  await page.goto(`/c/${await stage.converse("Tell a story")}`);
  await expect(page.getByText("Once upon a time")).toBeVisible();
  await stage.kill();
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await stage.release("half");
  await stage.start();
  const told = ["Tell a story", /^Once upon a time it ended well\./];
  await expectMessages(page, told);
  await expect(page.getByText("Once upon a time")).toHaveCount(1);
  await expect(page.getByText("Reconnecting")).toBeHidden();

  await stage.script({ Thank: [{ text: "You are welcome." }] });
  await stage.kill();
  await say(page, "Thank you");
  await expect(page.getByText("Not sent yet")).toBeVisible();
  await stage.start();
  await expectMessages(page, [...told, "Thank you", "You are welcome."]);
  await expect(transcript(page).getByText("Thank you")).toHaveCount(1);
});

test("a message sent offline outlives a reload, and counts once though its answer is lost", async ({
  admin: page,
  stage,
}) => {
  await page.goto(`/c/${await stage.converse("Hello")}`);
  await expectMessages(page, ["Hello", "OK"]);
  const clientIds: string[] = [];
  let network: "down" | "one way" | "up" = "down";
  await page.route("**/messages", async (route) => {
    clientIds.push((route.request().postDataJSON() as { clientId: string }).clientId);
    if (network === "up") return route.continue();
    if (network === "one way") {
      await route.fetch();
      network = "up";
    }
    return route.abort();
  });
  await say(page, "From a tunnel");
  await expect(page.getByText("Not sent yet")).toBeVisible();
  await page.reload();
  await expect(page.getByText("From a tunnel")).toBeVisible();

  const repeated = page.waitForResponse("**/messages");
  network = "one way";
  expect((await repeated).status()).toBe(202);
  await expectMessages(page, ["Hello", "OK", "From a tunnel", "OK"]);
  expect(clientIds.length).toBeGreaterThan(2);
  expect(new Set(clientIds).size).toBe(1);
});

test("a refused message can be taken back into the draft", async ({ admin: page, stage }) => {
  const { id } = await stage.api.post("/conversations", { body: {} });
  await stage.api.delete("/providers/{id}", { path: { id: "acme" } });
  await page.goto(`/c/${id}`);
  await say(page, "Anyone there?");
  await expect(page.getByRole("alert")).toContainText(/Not sent.*provider/);
  await button(page, "Edit").click();
  await expect(composer(page)).toHaveValue("Anyone there?");
});

test("four windows share the connections, and a hidden one lets go and catches up", async ({ admin: page, stage }) => {
  const id = await stage.converse("Hello");
  const others = await Promise.all([1, 2, 3].map(() => page.context().newPage()));
  const stream = page.waitForRequest(`**/${id}/events`);
  for (const window of [page, ...others]) {
    await window.goto(`/c/${id}`);
    await expectMessages(window, ["Hello", "OK"]);
  }
  const hide = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  const request = await stream;
  await hide(true);
  await expect.poll(() => request.failure()).not.toBeNull();

  await stage.converse("Another subject");
  for (const window of others) await expect(window.getByRole("link", { name: "Another subject" })).toBeVisible();
  await say(others[0] ?? page, "While you were away");
  await hide(false);
  await expectMessages(page, ["Hello", "OK", "While you were away", "OK"]);
  await expect(page.getByRole("link", { name: "Another subject" })).toBeVisible();
});

test("a login that ends elsewhere shows the login", async ({ admin: page, stage }) => {
  await page.goto("/new");
  await composer(page).waitFor();
  const { items } = await stage.api.get("/auth/tokens");
  await stage.api.delete("/auth/tokens/{id}", { path: { id: items.find(({ kind }) => kind === "login")?.id ?? "" } });
  await expect(page.getByRole("heading", { name: "Log in" })).toBeVisible();
});

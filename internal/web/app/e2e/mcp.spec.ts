import { resolve } from "node:path";
import { expect, inspect, test } from "./harness";
import { button, confirm, field, fill, submit } from "./harness/forms";

const script = resolve(
  "../../../plugins/mcp/testdata/servers/node_modules/@modelcontextprotocol/server-everything/dist/index.js",
);

test("an MCP server is added, shown without its secret and removed", async ({ admin: page }) => {
  await page.goto("/p/mcp");
  await button(page, "Add server").click();
  const dialog = page.getByRole("dialog");
  await fill(dialog, { Name: "everything", Command: `${process.execPath}\n${script}`, "Secret variables": "hunter2" });
  await button(dialog, "Add").click();
  await expect(dialog).toContainText("needs a name, then = and its value");
  await inspect(page, "mcp-add");
  await submit(page, "Add", { "Secret variables": "SERVICE_KEY=hunter2" });
  await expect(page.getByText("4 prompts")).toBeVisible();
  await inspect(page, "mcp");

  await button(page, "Details").click();
  await expect(dialog).toContainText("SERVICE_KEY");
  await expect(dialog).toContainText("get-sum");
  await expect(dialog).not.toContainText("hunter2");
  await page.keyboard.press("Escape");

  await button(page, "Import").click();
  await field(dialog, "The file's text").fill(`{"mcpServers": {"old": {"type": "sse"},}}`);
  await button(dialog, "Import").click();
  await expect(dialog).toContainText("old (the type sse is the old transport");
  await page.keyboard.press("Escape");

  await confirm(page, "Remove");
  await expect(page.getByText("No servers")).toBeVisible();
});

import type { Page } from "@playwright/test";
import { expect, test } from "./harness";
import { transcript } from "./harness/chat";

const quantile = (values: number[], q: number) =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * q)]?.toFixed(1) ?? "";

/** Milliseconds from the start of the navigation to the first frame with the last answer on screen. */
async function open(page: Page, id: string): Promise<number> {
  await page.goto(`/c/${id}`, { waitUntil: "commit" });
  const shown = await page.waitForFunction(() => {
    const last = [...document.querySelectorAll("[data-row]")].at(-1);
    const onScreen =
      last?.checkVisibility({ visibilityProperty: true }) && last.getBoundingClientRect().top < innerHeight;
    return onScreen && last?.textContent.includes("Answer 1250.") && performance.now();
  });
  return Number(await shown.jsonValue());
}

/** Scrolls up by a step in every frame, for so many frames or to the first message. Returns the times between frames. */
function scroll(page: Page, step: number, frames: number): Promise<number[]> {
  return transcript(page).evaluate(
    async (list, { step, frames }) => {
      const times: number[] = [];
      const atStart = () => list.querySelector("[data-row]")?.textContent.includes("Question 1:");
      for (let last = await new Promise(requestAnimationFrame); times.length < frames && !atStart();) {
        list.scrollBy(0, -step);
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
      }
      return times;
    },
    { step, frames },
  );
}

function report(name: string, times: number[]) {
  const late = ((100 * times.filter((time) => time > 25).length) / times.length).toFixed(1);
  const spread = `median ${quantile(times, 0.5)}, p95 ${quantile(times, 0.95)}, worst ${quantile(times, 1)} ms`;
  console.log(`${name}: ${times.length} frames, ${spread}; ${late}% over 25 ms`);
}

test("a conversation of 5,000 messages", async ({ admin: page, stage }) => {
  test.setTimeout(600_000);
  const id = await stage.longConversation();
  const opened = [];
  for (let run = 0; run < 9; run++) opened.push(await open(page, id));
  console.log(`open at the end, uncached: median ${quantile(opened, 0.5)}, worst ${quantile(opened, 1)} ms`);

  report("50 px a frame, from the end", await scroll(page, 50, 900));
  report("400 px a frame, to the start", await scroll(page, 400, Infinity));
  await expect(page.getByText("Question 1:")).toBeAttached();
  await transcript(page).evaluate((list) => list.scrollTo(0, list.scrollHeight / 2));
  await expect(page.getByText("Question 1:")).not.toBeAttached();
  report("50 px a frame, with all loaded", await scroll(page, 50, 900));

  const devtools = await page.context().newCDPSession(page);
  await devtools.send("HeapProfiler.collectGarbage");
  const { usedSize } = await devtools.send("Runtime.getHeapUsage");
  console.log(
    `with all loaded: ${(usedSize / 1e6).toFixed(1)} MB of heap, ${await page.locator("*").count()} elements`,
  );
});

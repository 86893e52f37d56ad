import { launchChromium } from "../support/browser.js";
import { expect, taskList, test } from "../support/test.js";
import { startDashboard } from "./support.js";

/** A headless browser hides no tab by itself. */
function setHidden(page, value) {
  return page.evaluate((hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);
}

test("a reload logs no error, a lost request is told of, and Cancel works among seven tabs", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("hang");
  const run = p.startRun();
  await p.agentReaches("hanging");
  const ui = await startDashboard(p);
  const browser = await launchChromium(p.base);
  try {
    const context = await browser.newContext();
    for (let tab = 0; tab < 6; tab++) {
      const other = await context.newPage();
      await other.goto(ui.url.href);
      await other.getByText("Running").waitFor();
      await setHidden(other, true);
    }
    const page = await context.newPage();
    const errors = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("dialog", (dialog) => dialog.accept());
    await page.goto(ui.url.href);
    await page.getByText("Running").click();
    await page.reload();
    await page.getByText("Cancel run").waitFor();
    expect(errors).toEqual([]);

    await page.evaluate(() => {
      const { timeout } = AbortSignal;
      AbortSignal.timeout = () => {
        AbortSignal.timeout = timeout;
        return AbortSignal.timeout(1);
      };
    });
    await page.route("**/api/**", () => {}, { times: 1 });
    await page.getByRole("button", { name: "Pause" }).click();
    await page.getByText("That may not have been done. No answer came").waitFor();
    await page.unrouteAll();

    await page.getByText("Cancel run").click();
    expect(await run.done).toExit(130);
    const [first] = context.pages();
    await setHidden(first, false);
    await first.getByText("Cancelled").waitFor();
  } finally {
    await browser.close();
  }
});

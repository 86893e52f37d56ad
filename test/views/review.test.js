import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { afterAll, beforeAll, inject } from "vitest";
import { launchChromium } from "../support/browser.js";
import { expect, taskList, test, until } from "../support/test.js";
import { workANight } from "./night.js";
import { routeOf, startDashboard } from "./support.js";

const [DESKTOP, PHONE] = [
  { width: 1280, height: 800 },
  { width: 360, height: 740 },
];

let browser;
beforeAll(async () => {
  browser = await launchChromium(inject("scratch"));
});
afterAll(() => browser?.close());

async function openRun(p) {
  const ui = await startDashboard(p);
  const page = await browser.newPage({ viewport: DESKTOP });
  page.setDefaultTimeout(60_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(ui.url.href);
  await page.locator("a.run").first().press("Enter");
  await page.locator(".verdict").waitFor();
  return { ui, page, errors };
}

const button = (part, name) => part.getByRole("button", { name, exact: true, disabled: false });
const headline = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();
const focused = (page) => page.evaluate(() => document.activeElement.textContent);
const sent = (p, type) => p.events().filter((event) => event.type === type);

/** Presses Tab until the element has the focus, and then Enter. */
async function tabTo(page, target, { typing } = {}) {
  await target.waitFor();
  for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
    expect(presses).toBeLessThan(100);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.type(typing ?? "\n");
}

/** Checks the page at both widths and in both colour schemes, and leaves it as wide as a desktop. */
async function expectAccessible(page) {
  await page.evaluate(axe.source);
  for (const viewport of [PHONE, DESKTOP]) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`))).toEqual([]);
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
    if (viewport === DESKTOP) continue;
    // The timeline's bars only repeat the rows of the attempts.
    const small = await page.$$eval("a:not(svg a), button, summary, textarea", (targets) =>
      targets.filter((each) => each.checkVisibility() && each.offsetHeight < 44).map((each) => each.outerHTML),
    );
    expect(small).toEqual([]);
  }
}

test("a night of twelve tasks is reviewed by keyboard, and ends verified", { timeout: 300_000 }, async ({
  project,
}) => {
  const { p, run } = await workANight(project);
  expect(run).toExit(5);
  const { page, errors } = await openRun(p);
  const task = (id) => page.locator(`details:has(> #task-${id})`);
  const summary = (id) => task(id).locator("> summary");
  expect(await page.locator("#needs h3").allInnerTexts()).toEqual([
    "Blocked T7 Charge the card",
    "Unproven T5 Restyle the checkout button",
    "The agent notes T2 Work out the tax",
  ]);

  await tabTo(page, summary("T1"));
  await tabTo(page, summary("T3"));
  await task("T1").locator("ins .keyword").first().waitFor();
  await task("T3").locator(".work ins").waitFor();
  expect(await task("T1").innerText()).toMatch(
    /An empty cart costs.*"a cart costs the sum of its lines" failed on the old source.*2 == 599.*2 files.*1 attempt, \$0.11/s,
  );
  expect(await task("T3").locator(".work ins").allInnerTexts()).toEqual(["+exports.codes = { SPRING: 0.1 };"]);
  expect(await task("T3").locator(".attempts").innerText()).toMatch(/3 attempts, \$0.42.*Refused.*Refused.*Accepted/s);
  await task("T7").locator(".work ins").waitFor();
  expect(await task("T7").locator(".work").innerText()).not.toContain("TASKS.md");
  expect(await task("T5").locator(".attempts").innerText()).not.toContain("<no-test>");
  expect(await page.locator("#lessons").innerText()).toContain("Prices are in cents everywhere.");
  await expectAccessible(page);

  const report = await browser.newPage();
  await report.goto(pathToFileURL((await p.ralph("report")).stdout.trim()).href);
  await report.locator("#needs").getByRole("link", { name: "Review T2" }).press("Enter");
  await report.locator("#task-T2 .work ins").getByText("The rate is fixed").waitFor();
  await expectAccessible(report);
  await report.close();

  await page.reload();
  await task("T3").locator(".work ins").waitFor();
  await tabTo(page, page.getByRole("link", { name: "Review T5" }));
  await tabTo(page, button(task("T5"), "Approve"));
  await summary("T5").locator(".badge.good").waitFor();
  expect(await focused(page)).toContain("T5 Restyle");

  const redo = async (id, note) => {
    await tabTo(page, task(id).getByLabel("What to do differently"), { typing: note });
    await tabTo(page, button(task(id), "Redo"));
    await page
      .locator("#messages li", { hasText: note })
      .getByText(/Heard by iteration \d+ \(T\d\)$/)
      .waitFor();
    await button(task(id), "Reject").waitFor();
    // The button keeps the focus if the task is done again before the page has shown it open.
    expect(await task(id).locator(":focus").textContent()).toMatch(new RegExp(`^(?:${id} |Redo$)`));
  };
  await page.setViewportSize(PHONE);
  await redo("T7", "Use the fake provider.");
  await page.getByRole("link", { name: "Review T2" }).press("Enter");
  await redo("T2", "Round to whole cents.");
  await headline(page, "Complete and verified");
  await task("T2").locator(".work ins").getByText("round").waitFor();
  expect(await p.status()).toMatchObject({ verified: true, tasks: { done: 12 } });
  expect([p.read("src/tax.js"), errors]).toEqual([expect.stringContaining("Math.round"), []]);

  await page.getByRole("link", { name: "All runs" }).press("Enter");
  await page.locator("a.run").waitFor();
  await expectAccessible(page);
});

test("a double click does one thing, and a stopped run takes its replies and is resumed", async ({ project }) => {
  const p = project({ "TASKS.md": `${taskList(2)}  - gate: human\n` }).agent("work; claim");
  expect(await p.run("--approve", "each")).toExit(5);
  const { ui, page, errors } = await openRun(p);
  const done = () => page.getByLabel("Is it done?").innerText();
  const notice = () => page.getByRole("status").innerText();
  expect(await done()).toContain("0 of 2");

  const reason = `${"It is too hasty. ".repeat(30)}Start again.`;
  for (const [text, words] of [
    [" ", "That was not done. The text is empty."],
    ["x".repeat(200_000), "That was not done. The text is too long."],
    [reason, "Rejected. The run undoes the work, and tells the agent why. Press Resume to go on."],
  ]) {
    await page.getByLabel("Why it should be undone").fill(text);
    await button(page, "Reject").click();
    await page.getByText(words, { exact: true }).waitFor();
  }
  await page.locator(".task > summary").getByText("Rejected").waitFor();
  expect(await page.locator("#messages").innerText()).toMatch(new RegExp(`${reason}\\s+Not heard yet`));
  await button(page, "Resume").dblclick();
  await page.locator("#messages").getByText("Heard by iteration 2 (T1)", { exact: true }).waitFor();
  await button(page, "Resume").waitFor();
  expect(sent(p, "run-resumed")).toHaveLength(1);

  // The second click lands on Release at the moment at which Approve goes, wherever on the page Release is.
  await page.evaluate(() => {
    const named = (name) => [...document.querySelectorAll("button")].find((each) => each.textContent === name);
    const observer = new MutationObserver(() => {
      if (named("Approve")) return;
      observer.disconnect();
      named("Release").click();
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
  await button(page, "Approve").dblclick({ delay: 75 });
  await page.getByLabel("Is it done?").getByText("1 of 2").waitFor();
  expect(await notice()).toMatch(/^(?:Approved|That is done already)\./);
  const repeat = await ui.ask(routeOf(p.runFolder()), { body: { kind: "approve", iteration: 2 } });
  expect(repeat).toMatchObject({ status: 200, text: "That is done already." });
  expect((await p.status()).needs).toMatchObject([{ kind: "gate" }]);

  await button(page, "Release").click();
  await headline(page, "Ready to go on");
  expect((await p.ralph("status")).stdout).toContain("Ready to go on. It has your reply");
  const stale = await ui.ask(routeOf(p.runFolder()), { body: { kind: "take-out", task: "T1", attempt: 0 } });
  expect(stale).toMatchObject({ status: 409, text: expect.stringContaining("T1 has been worked on since") });
  await button(page, "Reject").click();
  await page.getByText("The work of T1 is taken out.").waitFor();
  expect(p.has("T1.txt")).toBe(false);

  // Unlike Resume, Tell is offered whether or not the page has heard that the rollback has let go of the run.
  ui.child.kill();
  await ui.done;
  await page.getByLabel("A message for the next iteration").fill("Go on.");
  await button(page, "Tell").click();
  await page.getByText("That may not have been done. ralph ui cannot be reached.").waitFor();
  expect(errors).toEqual([]);
});

test("an unproven task is judged in the run that has taken it over", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }, { proof: true }).agent("work; claim");
  expect(await p.run("--no-review", "--max-iterations", "1")).toExit(2);
  expect(await p.run("--no-review")).toExit(7);
  const { page, errors } = await openRun(p);
  await page.getByRole("link", { name: "All runs" }).click();
  await page.locator("a.run", { hasText: "A later run" }).click();
  await page.getByText("has taken over what this one left").waitFor();
  await page.locator(".work ins").waitFor();
  expect(await page.getByRole("button").allInnerTexts()).toEqual([]);

  await page.getByRole("link", { name: "All runs" }).click();
  await page.locator("a.run").first().click();
  await button(page.locator("details:has(> #task-T1)"), "Reject").click();
  await headline(page, "Ready to go on");
  expect([p.tracked(), errors]).toEqual([["T2.txt", "TASKS.md"], []]);
});

test("a live page names each lane's task, a pause that is to come, who hears a note, and the queue", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(3) }).agent('echo "busy with $TASK"; await "go-$TASK"; work; claim');
  const run = p.startRun("--parallel", "2", "--max-iterations", "3");
  await until(() => p.calls() === 2, "two lanes");
  const { page, errors } = await openRun(p);
  await page.locator(".activity", { hasText: /T2 Step 2 lane 2.*busy with T2/ }).waitFor();

  await button(page, "Pause").press("Enter");
  await headline(page, "Pausing");
  expect(await focused(page)).toMatch(/^.Pausing/);
  expect((await p.ralph("status")).stdout).toMatch(/Pausing +once no iteration/);
  await button(page, "Keep going").click();
  await headline(page, "Running");

  await page.getByLabel("A message for the next iteration").fill("Use tabs.");
  await button(page, "Tell").click();
  await page.getByText("Not heard yet").waitFor();
  p.signalAgent("go-T1");
  await page.getByText("Heard by iteration 3 (T3, under way)").waitFor();
  expect((await p.ralph("status")).stdout).not.toContain("Not heard");

  expect(await p.run("Tidy up.", "--queue")).toExit(0);
  await page.locator("#queue").getByText("Tidy up.").waitFor();
  await button(page, "Cancel run").click();
  expect(await run.done).toExit(130);
  await page.locator("#queue").getByText("Held").waitFor();
  expect([sent(p, "run-paused"), errors]).toEqual([[], []]);
});

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, inject } from "vitest";
import { dollars } from "../../src/core/text.ts";
import { launchChromium } from "../support/browser.js";
import { HOSTILE, startDashboard } from "../views/support.js";
import { bash, calls, USAGE, write } from "./model-api.js";
import { expect, TASK_DONE, taskList, test, until } from "./support.js";

const TASKS = `- [ ] T1 ${HOSTILE}\n- [ ] T2 Second\n  - depends: T1\n- [ ] T3 Third\n- [ ] T4 Fourth\n`;
const SHOWN = "T1 <script>alert(1)</script> <img src=x onerror=alert(2)> $(touch pwned) red @octocat";

let browser;
beforeAll(async () => {
  browser = await launchChromium(inject("scratch"));
});
afterAll(() => browser?.close());

async function openPage(url, options) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  const seen = { errors: [], requests: [] };
  page.on("console", (message) => message.type() === "error" && seen.errors.push(message.text()));
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.on("dialog", (dialog) => seen.errors.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => seen.requests.push(request.url()));
  await page.goto(url);
  return { page, ...seen };
}

/** A proxy to the dashboard alone, which can drop every connection and refuse new ones. */
async function startRelay(port) {
  const sockets = [];
  const relay = { isDown: false };
  const server = createServer((near) => {
    if (relay.isDown) return near.destroy();
    const far = connect(port, "127.0.0.1");
    sockets.push(
      near.on("error", () => {}),
      far.on("error", () => {}),
    );
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const drop = () => {
    relay.isDown = true;
    for (const socket of sockets) socket.destroy();
  };
  return Object.assign(relay, { drop, server: `http://127.0.0.1:${server.address().port}` });
}

test("the report needs nothing but itself, fits a phone, and works by keyboard", async ({ project }) => {
  const p = project({ "TASKS.md": TASKS }).agent(`echo "$RALPH_TASK_TITLE" | tee "<b>$TASK"; claim`);
  expect(await p.run("--check", "cat TASKS.md")).toExit(0);
  const url = pathToFileURL((await p.ralph("report")).stdout.trim()).href;
  const { page, errors, requests } = await openPage(url, { viewport: { width: 360, height: 740 } });

  expect(await page.locator(".task h3").first().textContent()).toContain(SHOWN);
  await page.locator(".task > summary").first().press("Enter");
  await page.locator(".attempt > summary").first().press("Enter");
  expect(await page.locator("#attempt-0").innerText()).toMatch(/<b>T1.*\+<script>alert/s);
  await page.locator(".timeline a").nth(2).click();
  await page.locator("#attempt-2").waitFor();
  expect(await page.locator("script, img").count()).toBe(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expect([errors, requests, p.has("pwned")]).toEqual([[], [url], false]);
});

test("the dashboard follows a run, takes an answer, and catches up after a dropped connection", async ({ project }) => {
  const p = project({ "TASKS.md": TASKS }).agent(
    `echo "Thinking in call $CALL"; await "go-$CALL"
    if [ $CALL = 1 ]; then echo "<question>Which <b>port</b>?</question>"; else work; claim; fi`,
  );
  const ui = await startDashboard(p);
  const relay = await startRelay(ui.url.port);
  const { page, errors } = await openPage(ui.url.href, { proxy: { server: relay.server } });
  const rows = async () => (await page.locator(".attempt .number").allTextContents()).sort();
  await page.getByText("There has been no run yet").waitFor();

  const run = p.startRun("--wait-for-human");
  await page.getByRole("link", { name: "Running" }).click();
  await page.getByText("Thinking in call 1").waitFor();
  expect(page.url()).not.toContain("token");
  expect(await page.locator(".task h3").first().textContent()).toContain(SHOWN);

  p.signalAgent("go-1");
  await page.getByText("Thinking in call 2").waitFor();
  expect(await rows()).toEqual(["Iteration 1", "Iteration 2"]);
  expect(await page.locator(".need blockquote").textContent()).toBe("Which <b>port</b>?");
  await page.getByLabel("Your answer").fill("Port 8080.");
  await page.getByRole("button", { name: "Answer" }).click();
  await until(() => p.events().some(({ type }) => type === "person-answered"), "the answer");
  expect(errors).toEqual([]);

  relay.drop();
  await page.getByText("The connection is lost").waitFor();
  for (const call of [2, 3, 4, 5]) p.signalAgent(`go-${call}`);
  expect(await run.done).toExit(0);
  expect(p.prompt(3)).toContain("Port 8080.");
  expect(await rows()).toHaveLength(2);
  relay.isDown = false;
  await page.getByRole("heading", { name: "Complete" }).waitFor();
  expect(await rows()).toEqual([1, 2, 3, 4, 5].map((number) => `Iteration ${number}`));
  await page.locator(".timeline a").nth(2).click();
  await page.locator("#attempt-2 summary").getByText("T1.txt").waitFor();
  // Chromium itself logs each connection that was dropped.
  expect(errors.filter((error) => !error.includes("net::ERR_"))).toEqual([]);

  await page.reload();
  await page.getByRole("heading", { name: "Complete" }).waitFor();
  expect([page.url().includes("token"), await page.context().cookies()]).toEqual([false, []]);
});

test("both pages show what the real Claude Code does and costs", async ({ project, withClaude }) => {
  const p = project({ "TASKS.md": taskList(2) });
  const code = (name) => write(join(p.dir, name), "export const answer = 42;\n");
  const wait = bash(`while [ ! -e "${p.out}/go" ]; do sleep 0.1; done`);
  await withClaude(p, calls([code("one.js"), TASK_DONE], [code("two.js"), wait, TASK_DONE]));
  // These are the model's list prices, in dollars for a million tokens.
  const price = { input_tokens: 3, cache_read_input_tokens: 0.3, cache_creation_input_tokens: 3.75, output_tokens: 15 };
  const each = Object.entries(price).reduce((sum, [name, rate]) => sum + (USAGE[name] * rate) / 1e6, 0);
  const [first, second, total] = [2, 3, 5].map((requests) => dollars(requests * each));
  expect(new Set([first, second, total]).size).toBe(3);

  const ui = await startDashboard(p);
  const { page, errors } = await openPage(ui.url.href);
  const run = p.start(["run", "--model", "claude-sonnet-4-5", "--check", "true"]);
  await page.getByRole("link", { name: "Running" }).click();
  await page.locator(".activity").getByText("→ Bash while").waitFor();
  expect(await page.locator(".activity").innerText()).toMatch(/T2 Step 2 iteration 2\s+→ Write .*two\.js/);
  expect(await page.locator(".task > summary").first().innerText()).toContain(first);
  p.signalAgent("go");
  expect(await run.done).toExit(0);
  await page.getByRole("heading", { name: "Complete" }).waitFor();

  const report = await openPage(pathToFileURL((await p.ralph("report")).stdout.trim()).href);
  for (const shown of [page, report.page]) {
    expect(await shown.getByLabel("What did it cost?").innerText()).toContain(`${total} (reported)`);
    expect(await shown.locator(".task > summary .soft").allTextContents()).toEqual([first, second]);
    await shown.locator("#task-T2 .work summary").getByText("two.js").waitFor();
    expect(await shown.locator("#task-T2 .work ins").innerText()).toBe("+export const answer = 42;");
  }
  expect([errors, report.errors]).toEqual([[], []]);
});

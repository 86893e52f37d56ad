import { appendFileSync, cpSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, taskList, test, until } from "../support/test.js";
import { routeOf, startDashboard, writeJournal } from "./support.js";

const TELL = { kind: "tell", text: "Use tabs." };

async function endedRun(project, options) {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  expect(await p.run("--max-iterations", "1", "--check", "echo output-of-the-check")).toExit(2);
  return { p, ui: await startDashboard(p, options?.(await p.status())), route: routeOf(p.runFolder()) };
}

test("a request with no token, or from elsewhere, gets nothing and changes nothing", async ({ project }) => {
  const { p, ui, route } = await endedRun(project);
  const { port, hostname } = ui.url;
  expect(hostname).toBe("127.0.0.1");
  const strangers = [
    [401, { token: null }],
    [401, { token: "wrong" }],
    [403, { headers: { origin: "http://example.com" } }],
    [403, { headers: { origin: `http://127.0.0.1:${Number(port) + 1}` } }],
    [403, { headers: { origin: "null" } }],
    [403, { headers: { host: `example.com:${port}`, origin: undefined } }],
  ];
  for (const [status, stranger] of strangers) {
    for (const [path, body] of [
      ["/"],
      ["/api/runs"],
      [route],
      [`${route}/0`],
      [`${route}/diff`],
      ["/other"],
      [route, TELL],
    ]) {
      const response = await ui.ask(path, { ...stranger, body });
      expect(response.status).toBe(status);
      expect(response.text).not.toMatch(new RegExp(`Step 1|${basename(route)}|${ui.url.searchParams.get("token")}`));
    }
  }
  expect((await ui.ask(`${route}/0`, { headers: { "sec-fetch-site": "same-site" } })).status).toBe(403);
  expect((await ui.ask(route, { body: TELL, headers: { origin: undefined } })).status).toBe(403);
  expect((await ui.ask(route, { body: { kind: "approve" } })).status).toBe(400);
  expect((await ui.ask(route, { body: { ...TELL, text: "x".repeat(200_000) } })).status).toBe(413);
  expect(existsSync(join(p.runFolder(), "mail"))).toBe(false);

  const { headers } = await ui.ask("/");
  expect(headers).toMatchObject({ "referrer-policy": "no-referrer", "cache-control": "no-store" });
  expect(headers["content-security-policy"]).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  expect(headers["set-cookie"]).toBeUndefined();
  expect((await ui.ask(route, { body: TELL })).status).toBe(200);
  expect((await p.ralph("status")).stdout).toContain("Use tabs.");
  expect((await ui.read(route, "report")).report.messages).toMatchObject([{ text: "Use tabs.", heardBy: [] }]);
  expect(await p.ralph("ui", "--port", port)).toExit(64);
});

test("a dashboard that the run's own agent started cannot steer it", async ({ project }) => {
  const { ui, route } = await endedRun(project, ({ runId }) => ({ env: { RALPH_ROLE: "work", RALPH_RUN_ID: runId } }));
  expect(await ui.ask(route, { body: TELL })).toMatchObject({ status: 409, text: expect.stringContaining("own run") });
});

test("no route reads outside a run's own record", async ({ project }) => {
  const { p, ui, route } = await endedRun(project);
  const folder = p.runFolder();
  const outside = join(p.out, "copy");
  cpSync(folder, outside, { recursive: true });
  symlinkSync(outside, join(dirname(folder), "linked"));
  const climb = "../../../../out/copy";
  for (const run of ["linked", climb, encodeURIComponent(climb), "%2e%2e", "..%5c", "%00"])
    expect((await ui.ask(`${dirname(route)}/${run}/0`)).status, run).toBeOneOf([400, 404]);
  expect((await ui.read("/api/runs", "runs")).runs).toHaveLength(1);

  const output = async () => JSON.parse((await ui.ask(`${route}/0`)).text).checks[0].output;
  const events = p.events();
  const [check] = events.find(({ type }) => type === "iteration-assessed").evidence.checks;
  expect(await output()).toBe("output-of-the-check");
  rmSync(join(folder, check.log));
  symlinkSync(join(outside, check.log), join(folder, check.log));
  expect(await output()).toBe("");
  check.log = `../${climb}/${check.log}`;
  expect(existsSync(join(folder, check.log))).toBe(true);
  writeJournal(folder, events);
  expect(await output()).toBe("");

  mkdirSync(join(p.out, "mail"));
  writeFileSync(join(p.out, "secret"), "secret");
  for (const [name, target] of [
    ["mail", "mail"],
    ["mail/a.json", "secret"],
    ["journal.jsonl", "copy/journal.jsonl"],
  ]) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    rmSync(join(folder, name), { force: true });
    symlinkSync(join(p.out, target), join(folder, name));
    expect(await ui.read(route, "problem", "report")).toEqual({ problem: expect.stringContaining(`link for ${name}`) });
    expect((await ui.ask(route, { body: TELL })).status).toBe(409);
    rmSync(join(folder, name));
  }
});

test("damaged journals, and a project that is gone, take nothing else down", async ({ project }) => {
  const { p, ui, route } = await endedRun(project);
  const [first] = p.events();
  const runs = dirname(p.runFolder());
  writeJournal(join(runs, "1-disordered"), [first, { type: "iteration-landed", at: 1 }]);
  writeJournal(join(runs, "2-garbled"), [first]);
  appendFileSync(join(runs, "2-garbled/journal.jsonl"), "{\n{\n");
  renameSync(p.dir, `${p.dir}-moved`);

  const { runs: listed } = await ui.read("/api/runs", "runs");
  expect(listed.map(({ status }) => status.headline)).toEqual(["Unreadable", "Unreadable", "Out of iterations"]);
  expect((await ui.read(`${dirname(route)}/2-garbled`, "problem")).problem).toContain("damaged at line 2");
  expect(await ui.read(route, "report")).toMatchObject({
    changes: "lost",
    report: { verification: { tasks: { done: 1 } } },
  });
});

test("it approves, rejects, releases, pauses, resumes and cancels, and Ctrl+C then ends it", async ({ project }) => {
  const p = project({ "TASKS.md": `${taskList(2)}  - gate: human\n` }).agent('[ "$TASK" = T2 ] && hang; work; claim');
  const run = p.startRun("--approve", "each", "--wait-for-human");
  await run.prints("Iteration 1 (T1 Step 1) waits");
  const ui = await startDashboard(p);
  const route = routeOf(p.runFolder());
  const act = async (body) => (await ui.ask(route, { body })).status;
  const records = (type) => until(() => p.events().some((event) => event.type === type), type);

  expect(await act({ kind: "resume" })).toBe(409);
  expect(await act({ kind: "reject", iteration: 1, text: "Too hasty." })).toBe(200);
  await run.prints("Iteration 2 (T1 Step 1) waits");
  expect(p.prompt(2)).toContain("Too hasty.");
  // A page that is out of date.
  expect(await act({ kind: "approve", iteration: 1 })).toBe(409);
  expect(await act({ kind: "release", task: "T1" })).toBe(409);
  expect(await act({ kind: "approve", iteration: 2 })).toBe(200);

  expect(await act({ kind: "pause" })).toBe(200);
  await records("run-paused");
  expect(await ui.read(route, "report")).toMatchObject({ offered: ["resume", "cancel", "tell"] });
  expect(await act({ kind: "release", task: "T2" })).toBe(200);
  expect(await act({ kind: "resume" })).toBe(200);
  await p.agentReaches("hanging");
  expect(await act({ kind: "cancel" })).toBe(200);
  expect(await run.done).toExit(130);

  ui.child.kill("SIGINT");
  expect(await ui.done).toMatchObject({ signal: "SIGINT", stderr: "" });
});

test("what a later run has finished no longer needs a person", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(
    "if [ $CALL = 1 ]; then echo 'BLOCKED: no key'; else work; claim; fi",
  );
  expect(await p.run()).toExit(5);
  const [ui, route, { runId }] = [await startDashboard(p), routeOf(p.runFolder()), await p.status()];
  const needs = async () => (await ui.read("/api/runs", "runs")).runs.map((run) => run.needs);
  expect(await needs()).toEqual([1]);
  p.write({ "TASKS.md": taskList(1) });
  expect(await p.run()).toExit(0);
  expect(await needs()).toEqual([0, 0]);
  const { report } = await ui.read(route, "report");
  expect(report).toMatchObject({ todo: { blocked: [] }, status: { reason: expect.stringContaining("A later run") } });
  expect((await p.ralph("status", runId)).stdout).toMatch(/Since then +run \S+ has taken over/);
});

test("an unproven task that a later run inherits is approved there, beside its diff", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }, { proof: true }).agent("work; claim");
  for (const _ of [1, 2]) expect(await p.run("--check", "true")).toExit(7);
  const [ui, route] = [await startDashboard(p), routeOf(p.runFolder())];
  expect((await ui.read("/api/runs", "runs")).runs.map((run) => run.needs)).toEqual([0, 1]);
  expect(JSON.parse((await ui.ask(`${route}/diff?of=task+T1`)).text).listed).toMatchObject([{ path: "T1.txt" }]);
  const approve = async () => (await ui.ask(route, { body: { kind: "prove", task: "T1", attempt: null } })).text;
  expect([await approve(), await approve()]).toEqual(["Approved.", "That is done already."]);
});

test("a run that ended at a limit is resumed with the limit that the page showed", async ({ project }) => {
  const { p, ui, route } = await endedRun(project);
  const { higherLimit } = await ui.read(route, "report");
  expect(higherLimit).toBe("--max-iterations 2");
  const presses = await Promise.all([1, 2].map(() => ui.ask(route, { body: { kind: "resume", higherLimit } })));
  expect(presses.map(({ status }) => status)).toEqual([200, 200]);
  await until(() => p.events().at(-1).outcome === "complete", "the run to end");
  expect(p.events().filter(({ type }) => type === "run-resumed")).toHaveLength(1);
});

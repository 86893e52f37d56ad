import { execFileSync, spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { whyToHoldAfter, whyToLeaveBranch } from "../../src/core/queue-policy.ts";
import { RALPH } from "../support/sandpit.js";
import { expect, test, until } from "../support/test.js";
import { linkTool } from "../support/tools.js";
import { allDone, gated, LISTS, queue, startLive } from "./support.js";

const held = (runId, reason) =>
  expect.objectContaining({ runId, state: "held", reason: expect.stringMatching(reason) });
const done = (p) => p.tracked().filter((name) => name.endsWith(".txt"));
const waiterOf = (runId, p) => {
  const table = execFileSync("/bin/ps", ["axww", "-o", "pid=,command="], { encoding: "utf8" }).split("\n");
  return Number.parseInt(
    table.find((row) => row.includes(p.base) && row.endsWith(runId)),
    10,
  );
};

test("a detached run and two queued ones finish after their terminal has closed", async ({ project }) => {
  const p = project(LISTS).agent(gated());
  linkTool("tmux", p.bin);
  const run = `node '${RALPH}' run --proof off --agent-cmd agent --tasks`;
  const script = `${run} A.md --detach && FLAVOUR=hush-b ${run} B.md --queue && FLAVOUR=hush-c ${run} C.md --queue`;
  const tmux = (...words) =>
    execFileSync("tmux", ["-f", "/dev/null", "-S", join(p.base, "socket"), ...words], { cwd: p.dir, env: p.env });
  tmux("new-session", "-d", `${script}; touch $OUT/typed; exec cat`);
  await p.agentReaches("typed").finally(() => tmux("kill-server"));

  const { state, queuedRuns } = await p.status();
  expect(state).toBe("running");
  expect(queuedRuns).toMatchObject(
    ["B", "C"].map((list) => ({ state: "queued", reason: null, command: expect.stringContaining(`${list}.md`) })),
  );
  expect(spawnSync("grep", ["-r", "hush-", p.env.RALPH_HOME], { env: p.env }).status).toBe(1);

  p.signalAgent("go");
  await allDone(p);
  expect(p.subjects().slice(1)).toEqual(["A1", "B1", "C1"].map((id) => expect.stringContaining(id)));
  expect([p.noted("flavour-B1"), p.noted("flavour-C1")]).toEqual(["hush-b", "hush-c"]);
  expect(await p.status()).toMatchObject({ runId: queuedRuns[1].runId, outcome: "complete", queuedRuns: [] });
  expect((await p.ralph("status")).stdout).toMatch(/Before it in the queue\n( {2}Run +\S+ {2}Complete.*\n){2} {2}Next/);
});

test.for([
  ["ralph cancel", (_, p) => p.ralph("cancel"), /ralph cancel/],
  ["Ctrl+C", (run) => run.child.kill("SIGINT"), /Ctrl\+C/],
  ["SIGKILL", (run) => run.child.kill("SIGKILL"), /was interrupted/],
])("after %s, the queue is held and nothing is left to start it", async ([, stop, reason], { project }) => {
  const p = project(LISTS).agent(gated());
  const run = await startLive(p);
  const ids = (await Promise.all([queue(p, "B"), queue(p, "C")])).sort();
  await stop(run, p);
  await p.allGone();
  expect([p.calls(), (await p.status()).queuedRuns]).toEqual([1, ids.map((id) => held(id, reason))]);
});

test("Ctrl+C holds the queue even if the run is over by then", async ({ project }) => {
  const p = project(LISTS).agent(gated());
  const run = await startLive(p, "--after-run", "touch $OUT/ending; $OUT/sleep 600");
  const id = await queue(p, "B");
  p.signalAgent("go");
  await p.agentReaches("ending");
  run.child.kill("SIGINT");
  await p.allGone();
  expect(await p.status()).toMatchObject({ outcome: "complete", queuedRuns: [held(id, /Ctrl\+C/)] });
});

test("a cancel also stops a queued run that is starting and has no lock yet", async ({ project }) => {
  const p = project(LISTS).agent(gated());
  const run = await startLive(p);
  // Only the queued run reads this file, and it does so as Node starts.
  const stall = `const { existsSync, writeFileSync } = require("fs");
    if (process.env.RALPH_DETACHED) for (writeFileSync(process.env.OUT + "/starting", ""); ; )
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);`;
  p.write({ "../out/stall.cjs": stall });
  const id = await queue(p, "B", { env: { NODE_OPTIONS: `--require ${join(p.out, "stall.cjs")}` } });
  p.signalAgent("go");
  await Promise.all([run.done, p.agentReaches("starting")]);
  expect(await p.ralph("cancel")).toExit(0);
  expect([p.survivors(), (await p.status()).queuedRuns]).toEqual([[], [held(id, /ralph cancel/)]]);
});

test("failing checks hold the queue, until the user drops or releases each run", async ({ project }) => {
  const p = project(LISTS).agent(gated("touch broken; claim"));
  const run = await startLive(p, "--check", "test ! -e broken", "--max-iterations", "1");
  const b = await queue(p, "B", { flags: ["--hidden-check", "test -n unseen"] });
  const c = await queue(p, "C");
  p.signalAgent("go");
  expect(await run.done).toExit(2);
  await p.allGone();
  const { stdout } = await p.ralph("status");
  expect(stdout).toMatch(
    new RegExp(`Held +${b} .*--hidden-check … .*\n.*left the checks failing: \`test ! -e broken\``),
  );
  expect(stdout).not.toContain("unseen");

  rmSync(join(p.dir, "broken"));
  expect((await p.ralph("cancel", c)).stdout).toContain("dropped");
  expect(await p.ralph("resume", b, "--max-cost", "3")).toExit(64);
  expect(await p.start(["resume", b], { env: { FLAVOUR: "new" } }).done).toExit(0);
  await p.allGone();
  expect([done(p), p.noted("flavour-B1"), (await p.status()).queuedRuns]).toEqual([["B1.txt"], "new", []]);
});

test("a run whose waiter has died, or that cannot start, is held, and unproven work holds none", async ({
  project,
}) => {
  const p = project({ ...LISTS, ".gitignore": "D.md\n", "D.md": "- [ ] D1 Step\n" }, { proof: true }).agent(gated());
  const run = await startLive(p, "--no-review");
  const flags = ["--no-review"];
  const [b, d] = [await queue(p, "B", { flags }), await queue(p, "D", { flags }), await queue(p, "C", { flags })];
  process.kill(waiterOf(b, p), "SIGKILL");
  rmSync(join(p.dir, "D.md"));
  p.signalAgent("go");
  expect(await run.done).toExit(7);
  await p.allGone();
  expect(done(p)).toEqual(["A1.txt", "C1.txt"]);
  expect((await p.status()).queuedRuns).toEqual([held(b, /restart/), held(d, /could not start.*D\.md/)]);

  await p.ralph("cancel", d);
  expect(await p.ralph("resume", "--queue")).toExit(0);
  await p.allGone();
  expect(done(p)).toEqual(["A1.txt", "B1.txt", "C1.txt"]);
});

test("`cancel RUN` drops one entry, and a mistake is refused when it is queued", async ({ project }) => {
  const p = project(LISTS).agent(gated());
  await startLive(p);
  await expect(queue(p, "missing")).rejects.toThrow("missing.md");
  await expect(queue(p, "B", { flags: ["--temporal", "localhost:1"] })).rejects.toThrow("--queue cannot go with");
  const [b, c] = [await queue(p, "B"), await queue(p, "C")];
  expect(await p.ralph("cancel", b)).toExit(0);
  expect(await p.status()).toMatchObject({ state: "running", queuedRuns: [{ runId: c, state: "queued" }] });
  p.signalAgent("go");
  await p.allGone();
  expect(done(p)).toEqual(["A1.txt", "C1.txt"]);
});

test("two runs that are queued at once, with none live, both run", async ({ project }) => {
  const p = project(LISTS).agent(gated());
  await Promise.all([queue(p, "B"), queue(p, "C")]);
  await until(() => done(p).length === 2, "both runs");
  await p.allGone();
  expect([p.calls(), (await p.status()).queuedRuns]).toEqual([2, []]);
});

const RED = [{ command: "make", exitCode: 1, passed: false }];
test.for([
  ["complete", {}, null],
  ["unproven", {}, null],
  ["blocked", {}, null],
  ["budget", { pending: [] }, null],
  ["budget", { pending: RED }, "Run R left the checks failing: `make`."],
  ["stalled", { accepted: RED }, "Run R left the checks failing: `make`."],
  ["checks-failed", {}, "Run R left the checks failing. Why."],
  ["cancelled", {}, "Run R was cancelled."],
  [null, {}, "Run R was interrupted."],
])("after the outcome %s with %j, the reason to hold is %j", ([outcome, { accepted = [], pending }, reason]) => {
  const state = {
    runId: "R",
    ending: outcome && { outcome, reason: "Why." },
    accepted: { files: { checkPrint: "accepted" }, checks: accepted },
    files: { checkPrint: pending ? "pending" : "accepted" },
    recent: [{ assessment: { evidence: { checks: pending ?? RED } } }, { assessment: null }],
  };
  expect(whyToHoldAfter(state)).toBe(reason);
});

test.for([
  [[{ fromPr: 12 }], {}, true],
  [[{ fromPr: 12 }], { prPerTask: true }, true],
  [[{ fromPr: 12 }], { fromPr: 13 }, false],
  [[{ fromPr: 12, worktree: true }], {}, false],
  [[{ fromPr: 13, worktree: true }, { fromPr: 12 }], {}, true],
  [[{ prPerTask: true }], {}, true],
  [[{ prPerTask: true }], { prPerTask: true }, false],
  [[{ pullRequest: true }], {}, false],
])("after the runs %j, an entry with %j is held for the branch: %j", ([earlier, entry, isHeld]) => {
  const runs = earlier.map((settings) => ({ runId: "R", input: {}, settings, pullBranch: "b" }));
  expect(whyToLeaveBranch(runs, entry) !== null).toBe(isHeld);
});

test("a held run that is released after a newer one counts as the later of the two", async ({ project }) => {
  const p = project(LISTS).agent(gated("work; claim"));
  const live = await startLive(p);
  const held = await queue(p, "B");
  await p.ralph("cancel");
  await live.done;
  p.signalAgent("go");
  expect(await p.run("--tasks", "B.md")).toExit(0);
  expect(await p.ralph("resume", held)).toExit(0);
  await p.allGone();
  expect((await p.status()).runId).toBe(held);
  expect((await p.ralph("diff", "--task", "B1")).stdout).toContain("+B1");
});

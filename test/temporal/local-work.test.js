// By default, only accepted work reaches the project's remote.
import { join } from "node:path";
import { expect, expectLandedOnce, HEARTBEAT, payloadsOf, taskList, test, until } from "./support.js";

const UNBROKEN = ["--check", "echo checked-$((6 * 7)); test ! -e broken"];
const COMMITS_BROKEN = "echo refused-$((6 * 7)) > broken; git add -A; git commit -qm message-$((6 * 7))";

/** The text of every object on the remote, reachable or not. */
const allOnRemote = (t) => t.sh(`git --git-dir ${t.remote} cat-file --batch-all-objects --batch | tr -d '\\000'`);
const reachableOnRemote = (t) => t.onRemote("log", "--all", "--patch", "-m");

test.for(["1", "2"])("with %s lanes, no prompt, log, refused or shelved work is pushed", async (lanes, { team }) => {
  const script = `echo printed-$((6 * 7)) >&2; rm -f broken; work
case $TASK$N in
  T11) ${COMMITS_BROKEN};;
  T21) echo staged-$((6 * 7)) > broken; git add -A;;
  T31) git add -A; git commit -qm "T3 in its own words";;
  T41) ${COMMITS_BROKEN}; echo '<promise>BLOCKED</promise>'; exit;;
esac; claim`;
  const t = team({ "TASKS.md": taskList(4) }, script);
  await t.worker({ lanes: 2 });
  const result = await t.runThere(...UNBROKEN, "--parallel", lanes);
  expect(result).toExit(5);
  expect(result.stdout).toContain("Work that was not accepted stays on the machine of its worker.");

  const pushed = allOnRemote(t);
  expect(pushed).not.toMatch(/\w+-42/);
  expect(pushed).not.toContain("TASK_DONE");
  expect(payloadsOf(t)).not.toContain("printed-42");
  expect(t.landed()).toEqual(expect.arrayContaining(["T1 Step 1", "T2 Step 2", "T3 in its own words"]));

  const numberOf = (task, at) => t.eventsOf("iteration-started").filter(({ job }) => job.task === task)[at].iteration;
  expect((await t.ralph("diff")).stdout).toContain("+T3");
  expect((await t.ralph("diff", "--task", "T1", "--stat")).stdout).toMatch(/^ T1\.txt.*\n 1 file/);
  expect((await t.ralph("diff", `${numberOf("T1", 1)}`)).stdout).toContain("+T1");
  const refused = await t.ralph("diff", `${numberOf("T1", 0)}`);
  expect(refused).toMatchObject({ code: 64, stderr: expect.stringContaining("stays on the worker") });
  const { stdout: logs } = await t.ralph("logs");
  expect(logs).toContain(`$RALPH_HOME/workers: ${t.eventsOf("iteration-started")[0].worker}`);

  const attach = /`ralph (attach .*?)`/.exec(logs)[1].split(" ");
  t.env.RALPH_HOME = join(t.workers[0].home, "state");
  expect(await t.ralph(...attach)).toExit(0);
  expect((await t.ralph("logs")).stdout).toMatch(/printed-42.*checked-42/s);
  expect(t.sh(/git show refs.*/.exec(result.stdout)[0])).toContain("refused-42");
});

test.for([
  ["its machine goes on from refused work", "w1", true],
  ["another machine does refused work again", "w2", false],
])("after a stop, a worker on %s", async ([, name, goesOn], { team }) => {
  const script = `[ $N = 1 ] && { touch first; ${COMMITS_BROKEN}; claim; exit; }; rm -f broken; work; claim`;
  const t = team({ "TASKS.md": taskList(1) }, script);
  const first = await t.worker();
  expect(await t.runThere(...UNBROKEN, "--max-iterations", "1")).toExit(2);
  first.child.kill("SIGTERM");
  await first.done;

  await t.worker({ name });
  const result = await t.ralph("resume", "--max-iterations", "2");
  expect(result).toExit(0);
  expectLandedOnce(t, 1);
  expect(result.stdout.includes("done again")).toBe(!goesOn);
  expect(t.noted("prompt-T1-2").includes("still in the files")).toBe(goesOn);
  expect(t.onRemote("ls-tree", "--name-only", t.branch()).includes("first")).toBe(goesOn);
  expect(allOnRemote(t)).not.toMatch(/\w+-42/);
});

test("a lane whose earlier work is on another machine says where that is", async ({ team }) => {
  const script = "[ $N = 1 ] && { echo first-attempt > first; hang; }; work; claim";
  const t = team({ "TASKS.md": taskList(1) }, script);
  const first = await t.worker();
  const run = t.startThere("--parallel", "2");
  await t.agentReaches("hanging");
  await t.ralph("cancel");
  await run.done;
  first.child.kill("SIGTERM");
  await first.done;

  await t.worker();
  const result = await t.ralph("resume");
  expect(result).toExit(0);
  const [, ref] = /work on T1 is on another worker's machine.* on (refs\S+),/.exec(result.stdout);
  expect(t.sh(`git --git-dir ${first.home}/state/workers/local/*.git show ${ref}:first`)).toBe("first-attempt");
  expect((await t.ralph("logs")).stdout).toContain(t.eventsOf("iteration-started")[0].worker);
  expect(allOnRemote(t)).not.toContain("first-attempt");
});

test("a task whose worker dies between the verdict and the commit is done again", async ({ team }) => {
  const hook = `#!/bin/sh\n[ -e "$OUT/hanging" ] && exit; touch "$OUT/hanging"; "$OUT/sleep" 600\n`;
  const t = team({ "TASKS.md": taskList(1), "hooks/pre-commit": hook }, "touch attempt-$N; work; claim");
  const first = await t.worker();
  const run = t.startThere("--check", "true", "--setup", "git config core.hooksPath hooks", ...HEARTBEAT);
  await t.agentReaches("hanging");
  first.child.kill("SIGKILL");
  await t.worker();

  expect(await run.done).toExit(0);
  expectLandedOnce(t, 1);
  expect(allOnRemote(t).match(/attempt-\d/g)).not.toContain("attempt-1");
  expect(t.calls()).toBe(2);
});

test.for(["1", "2"])("with %s lanes, work that a person rejects leaves the remote's refs", async (lanes, { team }) => {
  const t = team({ "TASKS.md": taskList(1) }, "touch attempt-$N; work; claim");
  await t.worker();
  await t.runThere("--parallel", lanes, "--wait-for-human", "--approve", "each", "--detach");
  const held = (calls) => until(async () => t.calls() === calls && (await t.status()).state === "waiting", "held work");
  await held(1);
  expect((await t.ralph("diff", "1")).stdout).toContain("attempt-1");
  expect(await t.ralph("reject", "No")).toExit(0);
  await held(2);
  expect(await t.ralph("approve")).toExit(0);
  await t.reaches("ended");

  expect(t.landed()).toEqual(["T1 Step 1"]);
  expect(reachableOnRemote(t)).toContain("attempt-2");
  expect(reachableOnRemote(t)).not.toContain("attempt-1");
});

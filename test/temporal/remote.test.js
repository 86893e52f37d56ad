import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, expectLandedOnce, taskList, test } from "./support.js";

test("a remote that refuses the branch ends the run at once, and resume lands the work", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(1) }, `touch "$OUT/begun"; await ruled; work; claim`);
  await t.worker();
  const run = t.startThere();
  await t.agentReaches("begun");
  t.onPush("if grep -q refs/heads/; then echo 'Commits must be signed'; exit 1; fi");
  t.signalAgent("ruled");

  const refused = await run.done;
  expect(refused).toExit(5);
  expect(refused.stdout).toContain("The remote refuses the push (pre-receive hook declined): Commits must be signed.");
  expect(refused.stdout).toContain("has yet to add");
  t.onPush("");
  expect(await t.ralph("resume")).toExit(0);
  expectLandedOnce(t, 1);
  expect(t.calls()).toBe(1);
});

test("work that the remote refuses is held until the rule is lifted", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(1) }, `touch "$OUT/begun"; await ruled; work; claim`);
  await t.worker();
  const run = t.startThere();
  await t.agentReaches("begun");
  t.onPush("echo 'Too large'; exit 1");
  t.signalAgent("ruled");
  await run.prints("Too large. It is tried again");
  t.onPush("");

  expect(await run.done).toExit(0);
  expect(t.calls()).toBe(1);
});

test("work that cannot be pushed before a stop stays on its worker", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(1) }, `touch "$OUT/begun"; await ruled; work; claim`);
  const worker = await t.worker();
  const run = t.startThere("--no-local-logs");
  await t.agentReaches("begun");
  t.onPush("exit 1");
  t.signalAgent("ruled");
  await run.prints("It is tried again");
  run.child.kill("SIGINT");
  await Promise.all([run.done, worker.prints("was not pushed")]);
  t.onPush("");
  expect(await t.ralph("resume")).toExit(0);

  worker.child.kill("SIGTERM");
  const [, aside] = /kept in (.*)/.exec((await worker.done).stdout);
  expect(readdirSync(aside)).toContain("T1.txt");
});

test("a branch that is deleted, or forced back, gets its work again", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(3) }, `touch "$OUT/at-$TASK"; [ $TASK = T1 ] || await go-$TASK; work; claim`);
  await t.worker();
  const run = t.startThere();
  await t.agentReaches("at-T2");
  t.onRemote("branch", "-D", t.branch());
  t.signalAgent("go-T2");
  await t.agentReaches("at-T3");
  t.onRemote("branch", "-f", t.branch(), "main");
  t.signalAgent("go-T3");

  expect(await run.done).toExit(0);
  expectLandedOnce(t, 3);
});

test("checks see the remote's tags and branches", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(2) }, "work; claim");
  t.sh("git tag v1 && git push -q origin v1");
  await t.worker({ lanes: 2 });
  const check = "git describe --tags && git merge-base origin/main HEAD";
  const run = await t.runThere("--parallel", "2", "--check", check, "--max-iterations", "2");
  expect(run.stdout).toContain("Complete, and the checks pass");
});

test("a fork's clone fetches the logs from the run's remote", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(1) }, "echo said-$((6 * 7)) >&2; work; claim");
  await t.worker();
  expect(await t.runThere("--no-local-logs")).toExit(0);
  const runId = t.runId();
  t.sh(`cd .. && git clone -q --bare ${t.remote} fork.git && git clone -q fork.git forked`);
  t.dir = join(t.base, "forked");
  t.git("remote", "add", "upstream", t.remote);

  expect(await t.ralph("attach", runId, "--temporal", t.address)).toExit(0);
  expect((await t.ralph("logs")).stdout).toContain("said-42");
});

test("a run says which tasks it does again, as the last one's work has not been pulled", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(2) }, "work; claim");
  await t.worker();
  await t.runThere("--max-iterations", "1");
  const branch = t.branch();
  const { stderr } = await t.runThere("--detach", "--json", "--permissions", "full");
  expect(stderr).toContain(`does T1 again. The last one's work is on the remote's branch ${branch}`);
  expect(stderr).toContain("with full permissions and no --sandbox");
});

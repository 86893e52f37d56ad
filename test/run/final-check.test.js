import { expect, taskList, test } from "../support/test.js";

/** Returns a check that notes each of its runs under `name`. */
const counted = (name, command = "true") => `echo ${name} >> "$OUT/runs"; ${command}`;
const runs = (p) => p.noted("runs").split("\n").join(" ");
const ONE_TASK = { "TASKS.md": taskList(1) };

test("a final check runs only at the end, and its output goes to the repair", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("if [ $CALL -lt 3 ]; then work; claim; else touch zebra; fi");
  const final = counted("final", "test -f zebra || { echo no such | tr a-z A-Z; false; }");
  const run = await p.run("--check", counted("quick"), "--final-check", final);
  expect(run).toExit(0);
  expect(runs(p)).toBe("quick quick quick final final quick final");
  expect(p.prompt(1)).toContain("Once all the work is done, it runs `echo final");
  expect(p.prompt(3)).toMatch(/the final check .* failed.*NO SUCH/s);
  expect(run.stdout).toMatch(/\(at the end\).*✓ passed {2}echo final/s);
});

test("a detected check that is made final runs once, verifies the run, and the agent may run it", async ({
  project,
}) => {
  const p = project({ ...ONE_TASK, "package.json": JSON.stringify({ scripts: { test: counted("suite") } }) });
  p.write({ "ralph.config.toml": 'final-check = ["npm test", "uname -s"]\n' });
  p.agent('work; result "<promise>TASK_DONE</promise>" 0', "claude");
  expect((await p.ralph("run", "--dry-run")).stdout).toMatch(/Checks +npm test \(at the end\)/);
  const doctor = await p.ralph("doctor", "--agent-cmd", "claude");
  expect(doctor.stdout).toContain("`npm test` runs only at the end");
  expect(doctor.stdout).not.toContain("No check was found");
  expect(await p.ralph("run")).toExit(0);
  expect([runs(p), (await p.status()).verified]).toEqual(["suite", true]);
  expect(p.args(1).join()).toContain("Bash(uname -s");
});

test("the guard protects what a final check runs", async ({ project }) => {
  const p = project({ ...ONE_TASK, "package.json": '{"scripts": {"e2e": "node --test"}}' });
  p.agent(`[ $CALL = 1 ] && edit 's/node --test/true/' package.json; work; claim`);
  expect(await p.run("--final-check", "npm run e2e")).toExit(0);
  expect([p.calls(), p.read("package.json")]).toEqual([2, expect.stringContaining("node --test")]);
});

test("repairs that change nothing run no check that passed, and give a failure no second retry", async ({
  project,
}) => {
  const p = project(ONE_TASK).agent("[ $CALL = 1 ] && work; claim");
  const finals = ["--final-check", counted("green"), "--final-check", counted("red", "false")];
  const run = await p.run("--check", counted("quick"), ...finals, "--max-attempts", "2");
  expect(run).toExit(1);
  expect(run.stdout).toMatch(/the final check `echo red.*failed/s);
  expect(runs(p)).toBe("quick quick green red red red red");
});

test("`ralph verify` runs a final check on the branch alone", async ({ project }) => {
  const p = project({ "a.txt": "a" });
  p.sh("git checkout -qb work && git rm -q a.txt && git commit -qm Remove");
  const run = await p.ralph("verify", "main", "--final-check", counted("final", "test -f a.txt"));
  expect(run).toExit(1);
  expect([runs(p), run.stdout]).toEqual(["final final", expect.stringContaining("the final check `echo final")]);
});

test("a final check whose program is missing is refused at the start", async ({ project }) => {
  const p = project({ ...ONE_TASK, "ralph.config.toml": 'final-check = "pytset"\n' }).agent("work; claim");
  const run = await p.run();
  expect(run).toExit(64);
  expect(run.stderr).toContain("The final check's program pytset was not found");
});

test("a check that times out at the baseline ends the run before any call, and can be made final", async ({
  project,
}) => {
  const p = project(ONE_TASK).agent("work; claim");
  const slow = counted("slow", 'test -e T1.txt || "$OUT/sleep" 600');
  const run = await p.run("--check", slow, "--check", counted("next"), "--check-timeout", "1s");
  expect(run).toExit(5);
  expect(run.stdout).toMatch(/did not end within.*resume --check-timeout 4s.*resume --final-check/s);
  expect([await p.ralph("resume").then(({ code }) => code), p.calls()]).toEqual([5, 0]);
  expect(await p.ralph("resume", "--final-check", slow, "--check", counted("quick"), "--check-timeout", "1m")).toExit(
    0,
  );
  expect(runs(p)).toBe("slow slow quick quick slow");
  await p.allGone();
});

test("unaccepted work that breaks a check which `resume` brings is refused", async ({ project }) => {
  const p = project({ ...ONE_TASK, old: "", kept: "" });
  p.agent("case $CALL in 1) rm old kept;; 3) touch kept;; esac; work; claim");
  expect(await p.run("--check", "test -e old", "--max-iterations", "1")).toExit(2);
  const run = await p.ralph("resume", "--check", "test -e kept", "--max-iterations", "5");
  expect(run).toExit(0);
  expect(p.prompt(3)).toContain("`test -e kept` passed before and now fails");
  expect(run.stdout).toContain("no longer checks `test -e old`");
});

test.for([
  ["two tasks", 2, "work; claim", "true", 3],
  ["a failing baseline", 1, "work; claim", "test -e T1.txt", 2],
  ["an idle iteration", 1, "[ $CALL = 1 ] || { work; claim; }", "true", 2],
  ["an idle iteration on refused work", 1, "work; [ $CALL = 3 ] && rm bad || touch bad; claim", "! test -e bad", 5],
])("with %s, a check runs only where it can tell something", async ([, tasks, agent, check, times], { project }) => {
  const p = project({ "TASKS.md": taskList(tasks) }).agent(agent);
  expect(await p.run("--check", counted("x", check))).toExit(0);
  expect(runs(p).split(" ")).toHaveLength(times);
});

test("work that is sent back for a proof, and comes back as it was, is not checked again", async ({ project }) => {
  const p = project(ONE_TASK, { proof: true }).agent("echo 'export const a = 1;' > a.js; claim");
  await p.run("--check", counted("x"));
  expect([p.calls(), runs(p), p.prompt(2)]).toEqual([2, "x x", expect.stringContaining("Sent back once")]);
});

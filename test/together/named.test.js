import { taskList } from "../support/test.js";
import { expect, test } from "./support.js";

test("lanes, a reviewer and a tracker: an issue closes only on work that the reviewer approved", async ({
  tracked,
}) => {
  const { server, sandpit: p, run, commentCounts } = await tracked("GitHub", ["Sand", "Paint"]);
  p.agent('if [ "$TASK" = "#2" ] && mkdir "$OUT/tried"; then echo rough; else echo fine; fi > "$TASK.txt"; claim');
  p.agent('if grep -q rough "$TASK.txt"; then echo "REJECT: it is rough"; else echo APPROVE; fi', "second");
  expect(await run("--parallel", "2", "--review", "cmd:second", "--check", "true")).toExit(0);
  expect([server.stages(), commentCounts(), p.calls()]).toEqual([["closed", "closed"], [1, 1], 6]);
  expect([p.read("#1.txt"), p.read("#2.txt")]).toEqual(["fine\n", "fine\n"]);
  expect(p.git("log", "-p")).not.toContain("rough");
});

test("a timer and a cost cap: the run ends at the cap, and does not wait for a tick first", async ({ project }) => {
  const p = project().agent('result "All is well." 1', "claude");
  expect(await p.ralph("run", "Watch the build.", "--every", "100ms", "--max-cost", "2")).toExit(3);
  expect(p.calls()).toBe(2);
  expect(await p.ralph("resume", "--max-cost", "3")).toExit(3);
  expect([p.calls(), p.args(3)]).toEqual([3, expect.arrayContaining(["--max-budget-usd", "1"])]);
  const hourly = await p.ralph("run", "Watch the build.", "--every", "1h", "--max-cost", "1");
  expect(hourly).toExit(3);
  expect(p.events().map(({ type }) => type)).not.toContain("wait-started");
});

test("lanes, a timer and a tracker: the promise on the last issue ends the run", async ({ together }) => {
  await (await together(["linear", "lanes", "every"])).complete();
});

test.for(["worktree", "lanes"])("resume takes a new --setup and --copy: %s", async (place, { project }) => {
  const p = project({ "TASKS.md": `${taskList(2)}  - depends: T1\n` }).agent('cat .env made > "$TASK.txt"; claim');
  p.write({ ".env": "COLOUR=red\n" });
  const flags = place === "lanes" ? ["--parallel", "2"] : ["--worktree"];
  expect(await p.run(...flags, "--setup", "true", "--max-iterations", "1")).toExit(2);
  expect(await p.ralph("resume", "--copy", ".env", "--setup", "cp .env made", "--max-iterations", "2")).toExit(0);
  const branch = place === "lanes" ? "main" : `ralph/run-${p.events()[0].runId}`;
  expect(p.git("show", `${branch}:T2.txt`)).toBe("COLOUR=red\nCOLOUR=red");
});

test.for([
  [["--judge", "cmd:agent"], "--judge does nothing without --goal"],
  [["--escalate-after", "2"], "--escalate-after does nothing without --escalate"],
  [["--escalate", "cmd:agent strong", "--max-attempts", "1"], "no task gets a later attempt"],
  [["--agent", "claude", "--fallback", "claude"], "--fallback names the agent itself"],
  [["--permissions", "standard"], "cannot hold a shell command"],
  [["--tasks", "none", "--goal", "Shine", "--completion-promise", "DONE"], "the judge says when"],
  [["--worktree", "--check", "./mine.sh"], "--copy mine.sh"],
  [["--parallel", "2", "--hidden-check", "sh mine.sh"], "Git does not track mine.sh"],
  [["--parallel", "2", "--hidden-check", "CI=1 sh 'mine.sh'; true"], "Git does not track mine.sh"],
  [["--worktree", "--after-run", "../bin/agent"], "../bin/agent is outside the repository"],
])("%j could have no effect, and is refused", async ([flags, cause], { project }) => {
  const p = project({ "TASKS.md": taskList(1), "ralph.config.toml": 'agent-cmd = "agent"' }).agent("work; claim");
  p.write({ "mine.sh": "#!/bin/sh\n" });
  expect(await p.ralph("run", ...flags)).toMatchObject({ code: 64, stderr: expect.stringContaining(cause) });
});

test("resume refuses such a flag too, and a script that is copied in is let be", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  p.write({ "mine.sh": "#!/bin/sh\n" });
  expect(await p.run("--worktree", "--check", "./mine.sh", "--copy", "mine.sh", "--judge", "none")).toExit(0);
  expect(await p.ralph("resume", "--judge", "cmd:agent")).toExit(64);
});

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test } from "../support/test.js";

const HIDDEN = ["--hidden-check", 'echo ran >> "$OUT/hidden"; echo wants-the-zebra; test -f zebra'];

test("it runs only at the end, gates completion, and tells the agent nothing but that it failed", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(2) });
  p.agent(
    `{ env; /bin/ps -o args= -p $(/bin/ps -o ppid= -p $PPID) -p $PPID; } > "$OUT/seen"
    if [ $CALL -lt 3 ]; then work; else touch "$(echo arbez | tr arbez zebra)"; fi; result "<promise>TASK_DONE</promise>" 0
    if [ $CALL = 2 ] && [ -e "$OUT/hidden" ]; then touch "$OUT/early"; fi`,
    "claude",
  );
  const run = await p.ralph("run", ...HIDDEN);
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/Complete, and the checks pass.*✓ passed .*zebra \(hidden\)/s);
  expect([p.calls(), readdirSync(p.out).includes("early")]).toEqual([3, false]);
  expect(p.prompt(3)).toContain("A hidden check failed");
  const readable = join(p.runFolder(), "for-agent");
  const copies = readdirSync(readable).map((name) => readFileSync(join(readable, name), "utf8"));
  expect([p.prompt(3), p.args(3), p.noted("seen"), copies].join()).not.toContain("zebra");
});

test("while it fails, repairs run out and the run ends with exit 1", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("echo $CALL > notes; claim");
  const run = await p.run(...HIDDEN, "--max-attempts", "2");
  expect(run).toExit(1);
  expect([p.calls(), (await p.status()).verified]).toEqual([3, false]);
  expect(run.stdout).toContain("a hidden check failed");

  p.write({ zebra: "" });
  expect(await p.ralph("resume")).toExit(0);
  expect(p.calls()).toBe(3);
});

test("it gates a list that was done before the run", async ({ project }) => {
  const p = project({ "TASKS.md": "- [x] T1 Done\n" }).agent("touch zebra");
  expect(await p.run(...HIDDEN)).toExit(0);
  expect(p.calls()).toBe(1);
});

test("an agent that only repeats its promise stalls", async ({ project }) => {
  const p = project().agent("touch same; promise");
  expect(await p.run("Go.", ...HIDDEN)).toExit(4);
  expect(p.calls()).toBe(3);
});

test("it cannot be set in the project's settings", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), "ralph.config.toml": 'hidden-check = "true"\n' }).agent("claim");
  const run = await p.run();
  expect(run).toExit(64);
  expect(run.stderr).toContain("which the agent can read");
});

test("what a failing one writes in the project is moved out of the agent's sight", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), ".gitignore": "*.log\n" });
  p.write({ "mine.log": "kept\n" });
  p.agent('grep -rl zebra . > "$OUT/found"; if [ $CALL = 1 ]; then work; claim; else touch done; fi');
  expect(await p.run("--hidden-check", "echo zebra | tee report.txt run.log; test -f done")).toExit(0);
  expect([p.calls(), p.noted("found"), p.has("mine.log")]).toEqual([2, "", true]);
});

test("one whose program does not exist is refused at the start, and a resumed run takes another", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("echo $CALL > notes; claim");
  const run = await p.run("--hidden-check", "pytst acceptance");
  expect(run).toExit(64);
  expect([run.stderr, p.calls()]).toEqual([expect.stringContaining("pytst"), 0]);
  expect(await p.run("--hidden-check", "test -f ntoes", "--max-attempts", "1")).toExit(1);
  expect(await p.ralph("resume", "--hidden-check", "test -f notes")).toExit(0);
});

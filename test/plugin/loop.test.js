import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test } from "../support/test.js";
import { PLUGIN, Session } from "./support.js";

const DONE = "<promise>COMPLETE</promise>";
const TASK_DONE = "<promise>TASK_DONE</promise>";

test("a loop is judged, committed and recorded as any run is, with no process between its hooks", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(2), "spec.txt": "keep" });
  const claude = new Session(p);
  const first = await claude.type("/ralph-loop --protect spec.txt --check 'test ! -e broken'");
  expect(first.told).toMatch(/Tasks +TASKS.md: 0 done, 2 open.*Context +grows/s);
  expect(first.prompt).toContain("T1 Step 1");
  expect(first.prompt).not.toContain("empty context");
  await p.allGone();
  expect(await p.status()).toMatchObject({ state: "running", iterations: 0 });

  await claude.use("Bash", { command: "touch one" });
  p.write({ one: "1", "spec.txt": "bent" });
  expect((await claude.stop(TASK_DONE)).prompt).toContain("Refused: spec.txt is protected");
  expect(p.read("spec.txt")).toBe("keep");
  expect((await claude.stop(TASK_DONE)).prompt).toContain("T2 Step 2");
  p.write({ two: "2" });
  const last = await claude.stop(TASK_DONE);
  expect([last.prompt, last.told]).toEqual([null, expect.stringContaining("Complete, and the checks pass")]);
  expect(await p.status()).toMatchObject({
    verified: true,
    iterations: 3,
    tokens: 4000,
    costUsd: 0.012,
    estimatedCostCalls: 3,
  });
  expect(p.dirty()).toBe("");
  expect((await claude.stop("Anything else?")).answer).toEqual({});

  expect((await p.ralph("logs", "1")).stdout).toContain("→ Bash touch one");
  expect((await p.ralph("diff", "3", "--stat")).stdout).toContain("two");
  expect((await p.ralph("diff", "--stat")).stdout).toMatch(/^ TASKS\.md.*\n one.*\n two.*\n 3 files/);
  expect(await p.ralph("rollback", "--task", "T1")).toExit(0);
  expect([p.has("one"), p.has("two")]).toEqual([false, true]);
  expect(await p.ralph("rollback", "2")).toExit(0);
  expect([p.has("one"), p.has("two")]).toEqual([true, false]);
});

test("a loop goes on while its checks need a file that the commit lacks", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), ".gitignore": "util.js\n" });
  const claude = new Session(p);
  await claude.type("/ralph-loop --check 'test -e util.js'");
  p.write({ one: "1", "util.js": "" });
  expect((await claude.stop(TASK_DONE)).prompt).toContain("util.js (ignored by `util.js` in .gitignore)");
  p.write({ ".gitignore": "" });
  expect((await claude.stop(TASK_DONE)).told).toContain("Complete, and the checks pass");
  expect(p.tracked()).toContain("util.js");
});

test("a reviewer and a judge are asked, and are no part of the session", async ({ project }) => {
  const p = project().agent(
    `env > "$OUT/env"; case $CALL in 1) echo 'REJECT: too short';; 2) echo APPROVE;; *) echo MET;; esac`,
  );
  const claude = new Session(p);
  writeFileSync(join(p.bin, "claude"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  await claude.type("/ralph-loop --goal 'It is long' --review cmd:agent --judge cmd:agent");
  p.write({ a: "1" });
  expect((await claude.stop("Done.")).prompt).toContain("too short");
  p.write({ a: "12" });
  expect((await claude.stop("Done.")).told).toContain("The judge finds the goal met.");
  expect(p.noted("env")).not.toContain("CLAUDE_");
});

test.for([
  ["a stall", ["Hm.", "Hm."], "stalled"],
  ["BLOCKED", ["BLOCKED: no key"], "blocked"],
])("%s lets Claude stop", async ([, messages, outcome], { project }) => {
  const p = project();
  const claude = new Session(p);
  let last = await claude.type("/ralph-loop Go");
  for (const message of messages) last = await claude.stop(message);
  expect([last.prompt, (await p.status()).outcome]).toEqual([null, outcome]);
  expect(last.told).toMatch(/Next .*\/ralph-resume/);
});

test("the cost cap stops Claude at a tool call, and counts each request once, a subagent's too", async ({
  project,
}) => {
  const p = project();
  const claude = new Session(p);
  claude.request({ type: "text", text: "Before the loop." }, { tokens: 90_000 });
  await claude.type("/ralph-loop Go --max-cost 0.5");
  const twice = { tokens: 100_000, id: "one request" };
  await claude.use("Bash", { command: "ls" }, twice);
  expect((await claude.use("Bash", { command: "ls" }, twice)).answer).toEqual({});
  const file = join(p.home, claude.id, "subagents/agent-1.jsonl");
  const { answer, told } = await claude.use("Bash", { command: "ls" }, { tokens: 100_000, file });
  expect(answer).toMatchObject({ continue: false, hookSpecificOutput: { permissionDecision: "deny" } });
  expect(told).toContain("The cost cap of $0.50 was reached.");
  expect(await p.status()).toMatchObject({ outcome: "budget", tokens: 200_000, costUsd: 0.6 });
});

test("the time limit stops Claude at a tool call", async ({ project }) => {
  const p = project();
  const claude = new Session(p);
  await claude.type("/ralph-loop Go --max-time 1h");
  const earlier = p.events().map((event) => `${JSON.stringify({ ...event, at: event.at - 3_600_000 })}\n`);
  writeFileSync(p.journalFile(), earlier.join(""));
  expect((await claude.use("Bash", { command: "ls" })).answer.stopReason).toContain(
    "The time limit of 1h was reached.",
  );
});

test("a large context is warned of, and a login's cost is labelled", async ({ project }) => {
  const p = project();
  const claude = new Session(p);
  await claude.type("/ralph-loop Go");
  p.write({ a: "1" });
  expect((await claude.stop("More.", { tokens: 100_000 })).told).not.toContain("--fresh");
  appendFileSync(claude.transcript, '{"type":"api-request-route","credential":"login"}\n');
  const { told } = await claude.stop("More.", { tokens: 145_000 });
  expect(told).toMatch(/API-equivalent, estimated.*The context reached 145,000 tokens.*--fresh/s);
});

test("with no transcript, a cost cap that was asked for ends the loop, and the cost is unknown", async ({
  project,
}) => {
  const p = project();
  const claude = new Session(p);
  await claude.type("/ralph-loop Go --max-cost 5");
  const { prompt, told } = await claude.fire("Stop", { last_assistant_message: "More." });
  expect([prompt, told]).toEqual([null, expect.stringContaining("cannot be held")]);
  expect(await p.status()).toMatchObject({ costUsd: null, unknownCostCalls: 1 });
});

test("a prompt that is too long for a hook is in a file, which is the only one that Claude is let read", async ({
  project,
}) => {
  const text = "長い prompt\n".repeat(2000);
  const p = project({ "PROMPT.md": text });
  const claude = new Session(p);
  const { prompt } = await claude.type("/ralph-loop");
  const file = /It is in (.*)$/.exec(prompt)[1];
  expect(readFileSync(file, "utf8").startsWith(text)).toBe(true);
  expect((await claude.use("Read", { file_path: file })).answer.hookSpecificOutput.permissionDecision).toBe("allow");
  expect((await claude.use("Write", { file_path: file })).answer).toEqual({});
  expect((await claude.use("Read", { file_path: `${file}/../../journal.jsonl` })).answer).toEqual({});
});

test.for([
  ["Go --timeout 5m", "", /--timeout cannot be held.*Leave it out/s],
  ["Go", 'idle-timeout = "5m"', /idle-timeout in ralph.config.toml cannot be held.*Add --idle-timeout 0/s],
  ["Go", "sandbox = true", /sandbox in ralph.config.toml cannot be held.*--fresh/s],
  ["Go", 'agent = "codex"', /agent in ralph.config.toml cannot be held/],
  ["Go --every 5m", "", /--every cannot be held/],
  ["Go --model opus", "", /--model cannot be held/],
  ["Go --fresh --hidden-check true", "", /is not hidden/],
  ["Go --temporal 127.0.0.1:1", "", /--temporal cannot be held.*or run Ralph in a terminal/s],
  ["Go --fresh --agent-cmd true --temporal 127.0.0.1:1", "", /--temporal cannot be held.*--fresh run.*Leave it out/s],
  ["Go --fresh --agent-cmd true", 'temporal = "127.0.0.1:1"', /temporal in ralph.config.toml.*Add --temporal none/s],
  ["Go --max-iterations many", "", /--max-iterations cannot be "many"/],
  ["Go --max-iteration 3", "", /Did you mean --max-iterations/],
  ["", "", /There is no prompt/],
  ["--help", "", /cancel-ralph/],
])("/ralph-loop %s, with the settings %j, starts nothing", async ([args, config, message], { project }) => {
  const p = project({ "ralph.config.toml": config });
  const { answer } = await new Session(p).type(`/ralph-loop ${args}`);
  expect(answer).toEqual({ decision: "block", reason: expect.stringMatching(message) });
  expect((await p.ralph("status")).stderr).toContain("There has been no run");
});

test("it warns of the official plugin, and of settings that the session has its own of", async ({ project }) => {
  const p = project({
    "ralph.config.toml": 'agent = "claude:opus"\nallow = ["make"]\ntimeout = "5m"\n',
    ".claude/settings.json":
      '{"enabledPlugins": {"ralph-loop@claude-plugins-official": true, "ralph-loop@afk-ralph": true}}',
    ".claude/ralph-loop.local.md": "",
  });
  const { told } = await new Session(p).type("/ralph-loop Go --timeout 0");
  expect(told.match(/! .*/g)).toEqual([
    expect.stringContaining("model and allow"),
    expect.stringContaining("/plugin disable ralph-loop@claude-plugins-official"),
    expect.stringContaining("Delete .claude/ralph-loop.local.md"),
  ]);
});

test("without our ralph on PATH a command says how to install it, and other hooks are silent", async ({ project }) => {
  const p = project();
  const claude = new Session(p);
  const refusal = { code: 2, told: expect.stringContaining("npm install -g") };
  writeFileSync(join(p.bin, "ralph"), "#!/bin/sh\necho 'Another loop'\n");
  expect(await claude.type("/ralph-loop Go")).toMatchObject(refusal);
  rmSync(join(p.bin, "ralph"));
  expect(await claude.type("/ralph-loop Go")).toMatchObject(refusal);
  expect(await claude.stop("Hello.")).toMatchObject({ code: 0, told: "" });
});

test("an agent that Ralph started cannot start a loop", async ({ project }) => {
  const claude = new Session(project(), { RALPH_RUN_ID: "a run" });
  expect(await claude.type("/ralph-loop Go")).toMatchObject({
    code: 2,
    told: expect.stringContaining("Ralph started"),
  });
});

test("the plugin has the package's version, since Claude Code updates it only when that changes", () => {
  const versionIn = (path) => JSON.parse(readFileSync(join(PLUGIN, path), "utf8")).version;
  expect(versionIn(".claude-plugin/plugin.json")).toBe(versionIn("../package.json"));
});

test("a fault lets Claude stop, says why, and frees the project", async ({ project }) => {
  const p = project().agent("promise");
  const claude = new Session(p);
  await claude.type("/ralph-loop Go");
  appendFileSync(p.journalFile(), "torn\ntorn\n");
  expect(await claude.stop(DONE)).toMatchObject({
    code: 0,
    prompt: null,
    told: expect.stringMatching(/hook failed.*is damaged/s),
  });
  expect((await claude.stop(DONE)).answer).toEqual({});
  expect(await p.run("Go")).toExit(0);
});

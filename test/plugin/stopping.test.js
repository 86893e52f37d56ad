import { appendFileSync, writeFileSync } from "node:fs";
import { expect, taskList, test, until } from "../support/test.js";
import { Session } from "./support.js";

const DONE = "<promise>COMPLETE</promise>";
const TICKED = taskList(2).replaceAll("[ ]", "[x]");
/** A check that hangs, with a daemon, once the agent has made `slow`. */
const SLOW_CHECK = "if [ -e slow ]; then escape; hang; fi";
const hasEnded = (p) => until(async () => (await p.status()).state === "ended", "the run to end");

test("a loop holds the project, and its session alone", async ({ project }) => {
  const p = project().agent("promise");
  const [claude, other] = [new Session(p), new Session(p)];
  await claude.type("/ralph-loop Go");
  expect((await other.stop(DONE)).answer).toEqual({});
  expect((await other.type("/ralph-loop Go")).answer.reason).toContain("is live in this folder (in Claude Code");
  expect((await other.type("/ralph-resume")).answer.reason).toContain("is going on inside Claude Code");
  for (const args of [["run", "Go"], ["resume"], ["rollback", "0"]]) expect(await p.ralph(...args)).toExit(64);
  expect((await claude.stop(DONE)).told).toContain("Complete");
});

test.for([
  ["is killed", (claude) => claude.kill()],
  ["is cleared", (claude) => claude.fire("SessionEnd", { reason: "clear" })],
])("when the session %s the run is interrupted, and resumes in a terminal", async ([, end], { project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  const claude = new Session(p);
  await claude.type("/ralph-loop");
  p.write({ "TASKS.md": TICKED, half: "done" });
  await end(claude);
  expect((await p.status()).state).toBe("interrupted");
  expect(await p.ralph("resume", "--agent-cmd", "agent")).toExit(0);
  expect([p.calls(), p.has("half")]).toEqual([2, true]);
  expect(p.prompt(1)).toContain("empty context");
});

test("ralph cancel leaves Claude Code alive, and Claude stops at its next tool call or Stop", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) });
  const claude = new Session(p);
  await claude.type("/ralph-loop");
  p.write({ "TASKS.md": TICKED });
  expect(await p.ralph("cancel")).toExit(0);
  expect(p.read("TASKS.md")).toBe(taskList(2));
  expect((await claude.use("Bash", { command: "ls" })).answer.continue).toBe(false);
  expect(await claude.stop("More.")).toMatchObject({
    prompt: null,
    told: expect.stringContaining("Stopped by ralph cancel"),
  });
  expect((await claude.use("Bash", { command: "ls" })).answer).toEqual({});
});

test.for([
  ["tool call", (claude) => claude.use("Bash", { command: "ls" })],
  ["Stop", (claude) => claude.stop("More.")],
])(
  "what is typed while Claude works steers it, and a queued /cancel-ralph acts at the next %s",
  async ([, next], { project }) => {
    const p = project();
    const claude = new Session(p);
    await claude.type("/ralph-loop Go");
    expect((await claude.fire("UserPromptSubmit", { prompt: "Use tabs." })).answer).toEqual({});
    appendFileSync(claude.transcript, '{"type":"queue-operation","operation":"enqueue","content":"/cancel-ralph"}\n');
    expect(await next(claude)).toMatchObject({
      prompt: null,
      told: expect.stringContaining("Stopped by /cancel-ralph"),
    });
    expect(await p.status()).toMatchObject({ outcome: "cancelled", tokens: 1000 });
  },
);

test("Esc cancels the run at once, and the next prompt is told of it", async ({ project }) => {
  const p = project();
  const claude = new Session(p);
  await claude.type("/ralph-loop Go");
  await claude.use("Bash", { command: "touch half" });
  p.write({ half: "1" });
  await claude.fire("Interrupt");
  expect(await p.status()).toMatchObject({ outcome: "cancelled", iterations: 1, tokens: 1000 });

  p.write({ mine: "1" });
  expect((await claude.type("What time is it?")).told).toContain("Esc in Claude Code");
  await claude.type("/ralph-resume");
  expect((await claude.stop(DONE)).told).toContain("Complete");
  expect([p.tracked(), p.dirty()]).toEqual([["half"], "?? mine"]);
});

test("after Esc the next prompt is the user's own, and /ralph-resume goes on with the work", async ({ project }) => {
  const p = project();
  const claude = new Session(p);
  await claude.type("/ralph-loop Go");
  await claude.use("Bash", { command: "touch half" });
  p.write({ half: "1" });
  const before = p.events();
  // As if it had all been a day ago.
  writeFileSync(
    p.journalFile(),
    before.map((event) => `${JSON.stringify({ ...event, at: event.at - 86_400_000 })}\n`).join(""),
  );
  expect((await claude.type("What time is it?")).told).toContain("Stopped by Esc");
  expect((await claude.stop("Noon.")).answer).toEqual({});
  expect(await p.status()).toMatchObject({ outcome: "cancelled", iterations: 1, tokens: 1000 });

  p.write({ mine: "1" });
  expect((await claude.type("/ralph-resume --max-iterations 2")).prompt).toContain("was interrupted");
  p.write({ rest: "1" });
  expect((await claude.stop(DONE)).told).toContain("Complete");
  expect([p.tracked(), p.dirty()]).toEqual([["half", "rest"], "?? mine"]);
});

test("what a person edits after Esc stays theirs, ticks too, but for the task that was under way", async ({
  project,
}) => {
  const p = project({ "TASKS.md": "- [ ] T1 One\n- [ ] T2 Two\n" });
  const claude = new Session(p);
  await claude.type("/ralph-loop --check true");
  p.write({ half: "1" });
  await claude.escape();
  p.write({ "TASKS.md": "- [x] T1 One\n- [x] T2 Two\n", mine: "1" });
  await claude.type("Hello");
  expect(p.read("TASKS.md")).toBe("- [ ] T1 One\n- [x] T2 Two\n");
  await claude.type("/ralph-resume");
  expect((await claude.stop("<promise>TASK_DONE</promise>")).told).toContain("Complete");
  expect([p.tracked(), p.dirty()]).toEqual([["TASKS.md", "half"], "?? mine"]);
});

test("a branch that a person checks out after Esc is not written to", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] T1 One\n" });
  p.sh("git switch -qc other && echo '- [x] T1 One' > TASKS.md && git commit -qam done && git switch -q main");
  const claude = new Session(p);
  await claude.type("/ralph-loop --check true");
  await claude.escape();
  p.git("checkout", "-qf", "other");
  expect((await claude.type("Hello")).told).toContain("Stopped by Esc");
  expect(p.dirty()).toBe("");
});

test("the ending warns of a background command that was running during the checks", async ({ project }) => {
  const claude = new Session(project());
  await claude.type("/ralph-loop Go --check true");
  claude.request({ type: "text", text: DONE });
  const background_tasks = [{ type: "shell", status: "running" }];
  const { told } = await claude.fire("Stop", { last_assistant_message: DONE, background_tasks });
  expect(told).toMatch(/Complete.*Warning .*still running/s);
});

test("ralph pause lets Claude stop after the iteration, and the run goes on in either place", async ({ project }) => {
  const p = project().agent("promise");
  const claude = new Session(p);
  await claude.type("/ralph-loop Go");
  for (const goOn of [() => claude.type("/ralph-resume"), () => p.ralph("resume", "--agent-cmd", "agent")]) {
    expect((await p.ralph("pause")).stdout).toContain("/ralph-resume");
    p.write({ a: `${p.events().length}` });
    expect(await claude.stop("More.")).toMatchObject({ prompt: null, told: expect.stringContaining("Paused") });
    expect((await p.status()).state).toBe("paused");
    await goOn();
  }
  expect(await p.status()).toMatchObject({ outcome: "complete", iterations: 3 });
});

test("an API error ends the run, uses no iteration, and is told at the next prompt", async ({ project }) => {
  const p = project();
  const claude = new Session(p);
  await claude.type("/ralph-loop Go");
  await claude.fire("StopFailure", { error: "rate_limit", last_assistant_message: "You've hit your limit" });
  expect(await p.status()).toMatchObject({ outcome: "agent-error", iterations: 0 });
  expect((await claude.type("Hello?")).told).toMatch(/hit your limit.*\/ralph-resume/s);
  expect((await claude.type("/ralph-resume")).prompt).toContain("This is iteration 1.");
});

test.for([
  ["the hook gets SIGTERM", (claude) => process.kill(claude.hookPid, "SIGTERM"), "ended"],
  ["the hook gets SIGKILL", (claude) => process.kill(claude.hookPid, "SIGKILL"), "interrupted"],
  ["Claude Code gets SIGKILL", (claude) => claude.kill(), "ended"],
  ["ralph cancel is typed", (_, p) => p.ralph("cancel"), "ended"],
])("when %s during a check, no process is left and no work is lost", async ([, stop, state], { project }) => {
  const p = project().agent(SLOW_CHECK, "check");
  const claude = new Session(p);
  await claude.type("/ralph-loop Go --check check");
  p.write({ slow: "", work: "1" });
  void claude.stop(DONE);
  await p.agentReaches("hanging");
  await stop(claude, p);
  await p.allGone();
  await until(async () => (await p.status()).state === state, `the run to be ${state}`);
  expect(await p.status()).toMatchObject({ iterations: 1, tokens: 1000 });

  p.agent("true", "check").agent("promise");
  expect(await p.ralph("resume", "--agent-cmd", "agent")).toExit(0);
  expect(p.tracked()).toContain("work");
});

test.for([
  ["is killed", (claude) => claude.kill()],
  ["is cleared", (claude) => claude.fire("SessionEnd", { reason: "clear" })],
  ["cancels it", (claude) => claude.type("/cancel-ralph")],
])("a --fresh run goes on in the background until its session %s", async ([, end], { project }) => {
  const p = project().agent('env > "$OUT/env"; escape; hang');
  const claude = new Session(p);
  const { answer } = await claude.type("/ralph-loop It's $(fresh) --fresh --agent-cmd agent --timeout 1h");
  expect(answer).toEqual({ decision: "block", reason: expect.stringContaining("runs in the background") });
  await p.agentReaches("hanging");
  expect(p.prompt(1)).toMatch(/^It's \$\(fresh\)\n.*empty context/s);
  expect(p.noted("env")).not.toContain("CLAUDE_");
  expect((await claude.stop("Hello.")).answer).toEqual({});
  await end(claude);
  await hasEnded(p);
  await p.allGone();
  expect((await p.status()).outcome).toBe("cancelled");
});

test("a --fresh run that cannot start says why", async ({ project }) => {
  const { told } = await new Session(project()).type("/ralph-loop Go --fresh");
  expect(told).toContain("No agent is installed");
});

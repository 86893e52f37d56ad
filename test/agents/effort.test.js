import { createAgent } from "../../src/agents/agents.ts";
import { agentName } from "../../src/core/agent-choice.ts";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { judgeSpec, reviewerOf } from "../../src/core/standard-gates.ts";
import { applyChoices, parseChoices } from "../../src/engine/settings/choices.ts";
import { expect, taskList, test } from "../support/test.js";
import { DIALECTS } from "./dialects.js";
import { callAgent, standIn } from "./support.js";

const choose = (...layers) => layers.map((each) => parseChoices(each)).reduce(applyChoices, defaultSettings("claude"));
const argumentsOf = (p) => JSON.parse(p.noted("started.json")).args;

test.for([
  ["claude@high", { name: "claude", model: null, command: null, effort: "high" }],
  ["claude:opus@max", { name: "claude", model: "opus", command: null, effort: "max" }],
  ["claude:opus@20260101", { name: "claude", model: "opus@20260101", command: null }],
  ["claude:opus@20260101@low", { name: "claude", model: "opus@20260101", command: null, effort: "low" }],
  ["cmd:ssh me@high", { name: "cmd", model: null, command: "ssh me@high" }],
])("%s is read, and written back the same", ([text, choice]) => {
  const { agent, review, escalate } = choose({ agent: text, review: text, escalate: text });
  expect([agent, review, escalate]).toEqual([choice, choice, choice]);
  expect(agentName(agent)).toBe(text);
});

test.for([
  [{}, { effort: "high", args: ["-a", "-a"] }],
  [{ agent: "claude:opus" }, { model: "opus", effort: "high", args: ["-a", "-a"] }],
  [
    { agent: "claude@low", "agent-arg": "-b" },
    { effort: "low", args: ["-b"] },
  ],
  [{ effort: "default", "agent-arg": ["none"] }, {}],
  [{ agent: "codex" }, { name: "codex" }],
])("%o, over the settings file or the run so far, gives %o", ([later, agent]) => {
  const settings = choose({ effort: "high", "agent-arg": ["-a", "-a"] }, later);
  expect(settings.agent).toEqual({ name: "claude", model: null, command: null, ...agent });
});

test("the default reviewer has the agent's effort, and the default judge does not", () => {
  const settings = choose({ effort: "max" });
  expect(reviewerOf(settings).agent.effort).toBe("max");
  expect(judgeSpec({ settings, input: { goal: "It works." } }).asks.agent).not.toHaveProperty("effort");
});

test.for([
  [{ effort: "hard" }, "--effort cannot be"],
  [{ agent: "@high" }, "--agent cannot be"],
  [{ agent: "cmd@high" }, "--agent cannot be"],
  [{ effort: "minimal" }, "claude cannot take the effort minimal: it has no such level"],
  [{ agent: "gemini@high" }, "gemini cannot take the effort high: it has no flag"],
  [{ agent: "cmd:x", effort: "low" }, "cannot take the effort low"],
  [{ agent: "acp:x", "agent-arg": "-a" }, "--agent-arg cannot reach"],
  [{ "agent-cmd": "x", "agent-arg": "-a" }, "cannot go together"],
])("%o is refused", ([flags, message]) => {
  expect(() => createAgent(choose(flags), { HOME: "/nonexistent" })).toThrow(message);
});

test.for([
  ["claude", "--effort high"],
  ["codex", '--config model_reasoning_effort="high"'],
  ["opencode", "--variant high"],
  ["kilo", "--variant high"],
  ["pi", "--thinking high"],
  ["copilot", "--reasoning-effort high"],
  ["cline", "--thinking high"],
  ["gemini", null],
  ["amp", null],
])("%s gets its effort in every call, and the arguments only for work", async ([name, flag], { project }) => {
  const p = project();
  const settings = { agent: choose({ agent: name, ...(flag && { effort: "high" }), "agent-arg": "--mine" }).agent };
  standIn(p, name, (DIALECTS[name] ?? DIALECTS[name === "kilo" ? "opencode" : "acp"]).end("Done."));
  for (const readOnly of [false, true]) {
    await callAgent(p, name, { settings, readOnly });
    expect(argumentsOf(p).includes("--mine")).toBe(!readOnly);
    if (flag) expect(argumentsOf(p).join(" ")).toContain(flag);
  }
});

test("arguments arrive as typed, and outlast a resume", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) });
  const typed = ["--mine", "$(touch made) 'a' *", "", "--mine"];
  standIn(p, "claude", DIALECTS.claude.end("Not yet."));
  const flags = ["--effort", "low", ...typed.flatMap((each) => ["--agent-arg", each]), "--max-iterations", "1"];
  expect((await p.ralph("run", ...flags)).stdout).toContain("claude at low effort");
  expect(argumentsOf(p).slice(-4)).toEqual(typed);

  await p.ralph("resume", "--effort", "medium", "--max-iterations", "2");
  expect(argumentsOf(p).slice(-4)).toEqual(typed);
  expect(argumentsOf(p).join(" ")).toContain("--effort medium");
});

test("the settings file gives both to a run and a plan, and no view shows an argument", async ({ project }) => {
  const config = 'effort = "low"\nagent-arg = ["--mine", "a private word"]\n';
  const p = project({ "TASKS.md": "- [ ] Do it\n  - model: opus\n", "ralph.config.toml": config });
  standIn(p, "claude", DIALECTS.claude.end("Not yet."));
  const run = await p.ralph("run", "--max-iterations", "1");
  expect(run.stdout).toMatch(/Arguments +2 from --agent-arg/);
  expect(argumentsOf(p).join(" ")).toMatch(/--model opus --effort low .* --mine a private word$/s);
  for (const { stdout } of [run, await p.ralph("status"), await p.ralph("report")])
    expect(stdout).not.toContain("private word");

  await p.ralph("plan", "Add a thing", "--yes", "--effort", "max");
  expect(argumentsOf(p).join(" ")).toMatch(/--effort max .* --mine a private word$/s);
});

test("the escalation agent has an effort of its own, and none of the arguments", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) });
  standIn(p, "claude", [{ file: "work.txt", content: "more\n" }, DIALECTS.claude.end("<promise>TASK_DONE</promise>")]);
  const check = ["--check", "test ! -e work.txt", "--max-iterations", "2"];
  const run = await p.ralph("run", "--agent-arg", "--mine", "--escalate", "claude@max", ...check);
  expect(run.stdout).toContain("with claude@max");
  expect(argumentsOf(p).join(" ")).toContain("--effort max");
  expect(argumentsOf(p)).not.toContain("--mine");
});

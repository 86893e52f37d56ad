// What the contract leaves to each agent. test/real/ shows that the CLIs behave as these streams do.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe } from "vitest";
import { createAgent } from "../../src/agents/agents.ts";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { applyChoices } from "../../src/engine/settings/choices.ts";
import { expect, taskList, test } from "../support/test.js";
import { DIALECTS } from "./dialects.js";
import { callAgent, standIn } from "./support.js";

const { codex, gemini, opencode, amp } = DIALECTS;
const HANG = { hang: true };
const started = (p) => JSON.parse(p.noted("started.json"));
const lines = (...entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");

function play(p, agent, steps, options) {
  standIn(p, agent.split(":")[0], steps);
  return callAgent(p, agent, options);
}

function writeHome(p, name, content) {
  mkdirSync(dirname(join(p.home, name)), { recursive: true });
  writeFileSync(join(p.home, name), content);
}

describe("choosing an agent", () => {
  test("the default is the first that is installed", async ({ project }) => {
    const p = project({ "TASKS.md": taskList(1) });
    for (const name of ["amp", "opencode", "gemini", "codex", "claude"]) {
      standIn(p, name, []);
      expect((await p.ralph("run", "--dry-run")).stdout).toMatch(new RegExp(`Agent +${name},`));
    }
  });

  test("a missing one is refused, with the choices", async ({ project }) => {
    const p = project({ "TASKS.md": taskList(1) });
    const none = await p.ralph("run");
    expect(none).toExit(64);
    expect(none.stderr).toMatch(/No agent is installed: claude .* codex, gemini, opencode, amp.*acp:COMMAND/s);
    standIn(p, "gemini", []);
    expect((await p.ralph("run", "--agent", "codex")).stderr).toContain("@openai/codex`, or use gemini.");
    expect((await p.ralph("run", "--agent", "acp:nonesuch --acp")).stderr).toContain("nonesuch was not found");
  });

  test.for([
    ["amp", { maxCostUsd: 5 }, "--max-cost cannot be held"],
    ["cmd:x", { maxTokens: 5 }, "--max-tokens cannot be held"],
  ])("%s cannot hold %o", ([agent, limit, message], { project }) => {
    const settings = { ...applyChoices(defaultSettings("claude"), { agent }), ...limit };
    expect(() => createAgent(settings, project().env)).toThrow(message);
  });

  test("a cost cap that a model's unknown price would never reach ends the run", async ({ project }) => {
    const p = project({ "TASKS.md": taskList(2) });
    standIn(p, "codex", codex.end("Done."));
    const run = await p.ralph("run", "--agent", "codex:home-made", "--max-cost", "5");
    expect(run).toExit(6);
    expect(run.stdout).toContain("--max-cost 0");
    expect(await p.status()).toMatchObject({ tokens: 1250, costUsd: null, unknownCostCalls: 1 });
  });
});

describe("Codex", () => {
  const offline = { out: { type: "error", message: "Reconnecting... waiting for network (Connection failed)" } };

  test("endless reconnecting is ended, as a passing fault", async ({ project }) => {
    const { failure } = await play(project(), "codex", [codex.begin(), Array(5).fill(offline), HANG]);
    expect(failure).toEqual({ kind: "passing", message: "Connection failed", outage: "network" });
  });

  test("errors that it recovers from are no failure", async ({ project }) => {
    const outage = [...Array(4).fill(offline), ...codex.run("ls")];
    const reply = await play(project(), "codex", [outage, outage, codex.end("Done.")]);
    expect(reply).toMatchObject({ message: "Done.", failure: null });
  });

  test("a killed call is counted from its session file, request by request", async ({ project }) => {
    const p = project();
    const payload = { model: "gpt-5.5", usage: { input_tokens: 200_000, output_tokens: 0 } };
    const content = lines(...Array(3).fill({ type: "token_usage_record", payload }));
    const file = join(p.home, ".codex/sessions/2026/01/02/rollout-x-thread-1.jsonl");
    const halves = [content.slice(0, 150), content.slice(150)].map((half) => ({ file, content: half }));
    const { usage } = await play(p, "codex", [codex.begin(), halves[0], codex.run("ls"), halves[1], { exit: 1 }]);
    expect(usage).toMatchObject({ tokens: 600_000, contextTokens: 200_000, costUsd: 3, estimated: true });
  });

  test("subagents count after midnight too, without the history that they copy, and other sessions do not", async ({
    project,
  }) => {
    const p = project();
    const used = (thread_id, input_tokens) => ({
      type: "token_usage_record",
      payload: { thread_id, model: "gpt-5.5", usage: { input_tokens } },
    });
    const session = (day, id, session_id, ...entries) => ({
      file: join(p.home, `.codex/sessions/${day}/rollout-x-${id}.jsonl`),
      content: lines({ type: "session_meta", payload: { id, session_id } }, ...entries),
    });
    const steps = [
      session("2026/12/31", "thread-1", "thread-1", used("thread-1", 1)),
      session("2026/12/31", "other", "other", used("other", 20)),
      session("2027/01/01", "child", "thread-1", used("thread-1", 1), used("child", 300)),
      session("2027/01/01", "others-child", "other", used("others-child", 4000)),
    ];
    const { usage } = await play(p, "codex", [codex.begin(), steps, codex.end("Done.")]);
    // The totals that Codex prints, 1,250 here, stand for the main thread alone.
    expect(usage.tokens).toBe(1250 + 300);
  });

  test("lanes that reach the cost cap only together are ended, though the agent goes on working", async ({
    project,
  }) => {
    const request = (input_tokens) =>
      JSON.stringify({ type: "token_usage_record", payload: { model: "gpt-5.5", usage: { input_tokens } } });
    const p = project({ "TASKS.md": taskList(2) }).agent(
      `file="$HOME/.codex/sessions/2026/01/02/x-$TASK.jsonl"; mkdir -p "$(dirname "$file")"
      echo '${request(100_000)}' > "$file"; touch "$OUT/$TASK"; await T1; await T2
      echo '{"type":"thread.started","thread_id":"'$TASK'"}'
      while :; do echo '${request(1)}' >> "$file"; echo '${JSON.stringify(codex.say("More.")[0].out)}'; sleep 0.1; done`,
      "codex",
    );
    expect(await p.ralph("run", "--agent", "codex", "--parallel", "2", "--max-cost", "0.8")).toExit(3);
    expect(await p.status()).toMatchObject({ outcome: "budget", costUsd: expect.closeTo(1, 1) });
  });

  test("a command is shown without its shell and that shell's quoting", async ({ project }) => {
    const steps = [codex.run(`git commit -m '"'"'Fix'"'"'`), codex.end("Done.")];
    const { activities } = await play(project(), "codex", steps);
    expect(activities).toContainEqual(expect.objectContaining({ shell: true, detail: "git commit -m 'Fix'" }));
  });

  test("a total is not priced as one long request", async ({ project }) => {
    const end = { out: { type: "turn.completed", usage: { input_tokens: 600_000 } } };
    expect((await play(project(), "codex:gpt-5.5", [end])).usage.costUsd).toBe(3);
  });

  test("in a linked worktree, it may write to both of git's folders", async ({ project }) => {
    const p = project();
    p.git("worktree", "add", "-q", "../lane");
    await play(p, "codex", codex.end("Done."), { cwd: join(p.base, "lane") });
    expect(started(p).args).toEqual(expect.arrayContaining([join(p.dir, ".git"), join(p.dir, ".git/worktrees/lane")]));
  });
});

describe("Gemini CLI", () => {
  test("a daily quota resets at midnight, Pacific time", async ({ project }) => {
    const { failure } = await play(project(), "gemini", gemini.fail(429, "You have exhausted your daily quota."));
    const options = { timeZone: "America/Los_Angeles", timeStyle: "short" };
    expect(new Date(failure.resetsAt).toLocaleTimeString("en-GB", options)).toBe("00:00");
  });

  test.for([
    [41, "log in"],
    [52, "correct what it names"],
  ])("exit %i is fatal", async ([exit, fix], { project }) => {
    const { failure } = await play(project(), "gemini", [{ err: "The cause." }, { exit }]);
    expect(failure).toEqual({ kind: "fatal", message: "The cause.", fix: expect.stringContaining(fix) });
  });

  test("a Google login is a subscription, in settings with a BOM and comments too", async ({ project }) => {
    const p = project();
    writeHome(
      p,
      ".gemini/settings.json",
      '\ufeff// Mine\r\n{ "security": { "auth": { "selectedType": "oauth-personal" } } }',
    );
    expect((await play(p, "gemini", gemini.end("Done."))).usage.subscription).toBe(true);
  });
});

describe("OpenCode", () => {
  const logged = (message, mode = "primary") => ({
    err: `timestamp=0 level=ERROR message="stream error" modelID=m small=false mode=${mode} error.error="AI_APICallError: ${message}"`,
  });

  test.for([
    ["This request would exceed your rate limit.", "limit"],
    ["Overloaded", "passing"],
  ])("silence after a failed request is ended: %s", async ([message, kind], { project }) => {
    const { failure } = await play(project(), "opencode", [logged(message), HANG], { hurried: true });
    expect(failure).toMatchObject({ kind, message });
  });

  test("a subagent's failed request says nothing of why the call ended", async ({ project }) => {
    const steps = [opencode.begin(), logged("Over the rate limit.", "subagent"), { exit: 3 }];
    expect((await play(project(), "opencode", steps)).failure.message).toContain("exited with 3");
  });

  test("a cost of 0 is priced from the list, or is unknown", async ({ project }) => {
    const p = project();
    writeHome(p, ".local/share/opencode/auth.json", '{ "openai": { "type": "oauth" } }');
    const usageOf = async (agent) => (await play(p, agent, opencode.end("Done.", 0))).usage;
    expect(await usageOf("opencode:openai/gpt-5.5")).toMatchObject({
      costUsd: expect.closeTo(0.0066, 8),
      estimated: true,
      subscription: true,
    });
    expect(await usageOf("opencode:local/home-made")).toMatchObject({ costUsd: null, subscription: false });
  });

  test("a folder that it was refused is named for --allow", async ({ project }) => {
    const refused = { err: "\x1b[93m! \x1b[0mpermission requested: external_directory (/srv/data/*); auto-rejecting" };
    expect((await play(project(), "opencode", [refused, opencode.end("No.")])).denied).toEqual(["/srv/data/"]);
  });
});

describe("Amp", () => {
  const OWN = { "amp.permissions": [{ tool: "Task", action: "reject" }], "amp.proxy": "mine" };
  const settingsFor = async (p, options) => {
    writeHome(p, ".config/amp/settings.json", JSON.stringify(OWN));
    await play(p, "amp", amp.end("Done."), options);
    return JSON.parse(started(p).files[0]);
  };

  test("standard permissions keep the user's settings, and reject a command outside the list", async ({ project }) => {
    const settings = await settingsFor(project(), { checks: ["./check.sh --all"], settings: { allow: ["g++"] } });
    const [first, { matches, action }] = settings["amp.permissions"];
    expect([settings["amp.proxy"], first, action]).toEqual(["mine", OWN["amp.permissions"][0], "reject"]);
    const commands = [
      "git commit -m 'A\n\nB'",
      "npm",
      "./check.sh --all -v",
      "g++ a.c",
      "curl x",
      "gitk",
      "./check.sh",
    ];
    const rejected = commands.filter((command) => new RegExp(matches.cmd.slice(1, -1), "m").test(command));
    expect(rejected).toEqual(["curl x", "gitk", "./check.sh"]);
  });

  test.for([
    [{ out: "No API key found. Starting login flow..." }, { kind: "fatal", fix: expect.stringContaining("amp login") }],
    [
      { err: "Error: Access token expired. Run 'amp login' to refresh." },
      { fix: expect.stringContaining("amp login") },
    ],
    [{ err: "Error: Cannot reach Amp servers. Are you offline?" }, { kind: "passing" }],
  ])("a start that fails with %o is classified", async ([step, failure], { project }) => {
    expect((await play(project(), "amp", [step, { exit: 1 }])).failure).toMatchObject(failure);
  });

  test("a check may be run as written, though it starts with a keyword", async ({ project }) => {
    const check = "for f in *.js; do node $f; done";
    const [, { matches }] = (await settingsFor(project(), { checks: [check] }))["amp.permissions"];
    const rejected = new RegExp(matches.cmd.slice(1, -1), "m");
    expect([check, "for f in *; do rm $f; done"].map((line) => rejected.test(line))).toEqual([false, true]);
  });

  test("a read-only call has only the tools that read", async ({ project }) => {
    const settings = await settingsFor(project(), { readOnly: true, settings: { permissions: "full" } });
    expect(settings).toMatchObject({
      "amp.tools.enable": ["Read", "Grep", "glob", "finder"],
      "amp.dangerouslyAllowAll": false,
    });
    expect(settings["amp.permissions"].at(-1)).toEqual({ tool: "*", action: "reject" });
  });

  test("a command outside the list is denied only if it failed", async ({ project }) => {
    const failed = { out: { type: "user", message: { content: [{ type: "tool_result", is_error: true }] } } };
    const steps = [amp.run("uname"), amp.run("curl x")[0], failed, amp.run("npm test")[0], failed, amp.end("No.")];
    expect((await play(project(), "amp", steps)).denied).toEqual(["curl"]);
  });
});

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { callAgent } from "../agents/support.js";
import { AGENTS, test } from "./agents.js";
import { fail, say } from "./model-api.js";
import { MORE_AGENTS } from "./more-agents.js";
import { expect, TASK_DONE, taskList } from "./support.js";

const ONE_TASK = { "TASKS.md": taskList(1) };
/** Gemini CLI and OpenCode take many seconds of CPU to start, for each call. */
const SLOW_TO_START = { timeout: 400_000 };
/** The same replies for each call. */
const each =
  (...replies) =>
  ({ turn }) =>
    replies[turn];

describe.for(Object.entries({ ...AGENTS, ...MORE_AGENTS }))("%s", SLOW_TO_START, ([name, cli]) => {
  const { agent, request, overAcp } = cli;

  test("three tasks are written, tested and committed, with the right totals", async ({ project, withAgent }) => {
    const p = project({ "TASKS.md": taskList(3), "package.json": '{ "scripts": { "test": "node --test" } }\n' });
    let task = 0;
    const api = await withAgent(p, cli, ({ turn }) => {
      if (turn === 0) return cli.write(join(p.dir, `${++task}.txt`));
      return turn === 1 ? cli.shell(`npm test 2>&1 | tail -9 && git add -A && git commit -m "Add ${task}"`) : TASK_DONE;
    });
    expect(await p.ralph("run", "--agent", agent)).toExit(0);
    expect(p.subjects().filter((subject) => subject.startsWith("Add "))).toEqual(["Add 1", "Add 2", "Add 3"]);
    expect([p.tracked(), p.dirty()]).toEqual([["1.txt", "2.txt", "3.txt", "TASKS.md", "package.json"], ""]);
    expect(p.read("TASKS.md")).toBe(taskList(3).replaceAll("[ ]", "[x]"));
    expect(api.requests.map(({ turn }) => turn)).toEqual([0, 1, 2, 0, 1, 2, 0, 1, 2]);
    expect(await p.status()).toMatchObject({
      verified: true,
      iterations: 3,
      ...(request
        ? {
            // Over ACP, OpenCode tells of the last request of a call alone.
            tokens: (name === "opencode acp" ? 3 : 9) * request.tokens,
            costUsd: expect.closeTo(9 * request.costUsd, 8),
            estimatedCostCalls: request.estimated ? 3 : 0,
            unknownCostCalls: 0,
          }
        : { tokens: 0, costUsd: null, unknownCostCalls: 3 }),
    });
    const shown = readFileSync(join(p.runFolder(), "iterations/001/activity.jsonl"), "utf8").trim().split("\n");
    expect(shown.map((line) => JSON.parse(line)).filter(({ kind }) => kind === "tool")).toMatchObject([
      { writes: [join(p.dir, "1.txt")] },
      { shell: true, detail: 'npm test 2>&1 | tail -9 && git add -A && git commit -m "Add 1"' },
    ]);
  });

  test("a read-only call reads, and changes nothing, whatever else is allowed", async ({ project, withAgent }) => {
    const p = project({ "notes.txt": "A fact to find.\n" });
    const tries = [cli.write(join(p.dir, "written.txt")), cli.shell("touch touched.txt")];
    const script = each(...tries, cli.read(join(p.dir, "notes.txt")), say("Looked."));
    // An ACP agent is held only as far as it asks.
    const api = await withAgent(p, cli, script, { permissive: !overAcp });
    const reply = await callAgent(p, agent, { readOnly: true, settings: { permissions: "full", allow: ["Bash"] } });
    expect(reply).toMatchObject({ message: "Looked.", failure: null, denied: [] });
    expect(api.requests.at(-1).results[2]).toContain("A fact to find.");
    expect(p.dirty()).toBe("");
  });

  // Kilo is by far the slowest to start. The cases below run the adapter that it shares with OpenCode.
  if (name === "kilo") return;

  test("a 401 is exit 6, without the CLI's own retries", async ({ project, withAgent }) => {
    const p = project(ONE_TASK);
    // Over ACP, OpenCode and Cline pass on the API's words and not its status.
    const words = ["opencode acp", "cline"].includes(name) ? "invalid x-api-key" : "Refused.";
    const api = await withAgent(p, cli, () => fail(401, "authentication_error", words));
    const run = await p.ralph("run", "--agent", agent);
    expect(run).toExit(6);
    expect(run.stdout).toContain("log in");
    expect(p.events().filter(({ type }) => type === "agent-finished")).toHaveLength(1);
    // Left alone, Codex makes 6.
    expect(api.requests.length).toBeLessThan(6);
  });

  if (name !== "codex") {
    test("a command outside the list is denied, and the --allow that is named permits it", async ({
      project,
      withAgent,
    }) => {
      const p = project(ONE_TASK);
      await withAgent(p, cli, each(cli.shell("git status && uname | tee made.txt"), say("I tried.")));
      const { denied, message } = await callAgent(p, agent);
      expect([denied, message, p.has("made.txt")]).toEqual([["uname", "tee"], "I tried.", false]);
      expect(await callAgent(p, agent, { settings: { allow: denied } })).toMatchObject({ denied: [] });
      expect(p.has("made.txt")).toBe(true);
    });
  }

  test("full permissions allow any command", async ({ project, withAgent }) => {
    const p = project();
    await withAgent(p, cli, each(cli.shell("uname | tee made.txt"), say("Made.")));
    expect(await callAgent(p, agent, { settings: { permissions: "full" } })).toMatchObject({ message: "Made." });
    expect(p.has("made.txt")).toBe(true);
  });

  if (overAcp) return;

  test("it gets the prompt unchanged, loads its rules file, and can read the logs", async ({ project, withAgent }) => {
    const rules = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];
    const p = project(Object.fromEntries(rules.map((file) => [file, `A rule from ${file}`])));
    const readable = join(p.base, "logs");
    mkdirSync(readable);
    writeFileSync(join(readable, "check.log"), "The whole output.");
    const api = await withAgent(p, cli, each(cli.read(join(readable, "check.log")), say("Read.")));
    const prompt = `Add @types/node, 'it' "all" $(now) \`完成\`\n---\n${"A long line.\n".repeat(25_000)}End.`;
    await callAgent(p, agent, { readable, prompt });
    expect(JSON.stringify(api.requests[0].body).includes(JSON.stringify(prompt).slice(1, -1))).toBe(true);
    expect(JSON.stringify(api.requests[0].body).match(/(?<=A rule from )[\w.]+md/g)).toEqual(
      cli.rules ?? ["AGENTS.md"],
    );
    expect(api.requests[1].results[0]).toContain("The whole output.");
  });

  if (!request) return;

  test("a cost cap stops one that would go on for ever", async ({ project, withAgent }) => {
    const p = project(ONE_TASK);
    await withAgent(p, cli, ({ turn }) => cli.write(join(p.dir, `${turn}.txt`)));
    expect(await p.ralph("run", "--agent", agent, "--max-cost", String(2 * request.costUsd))).toExit(3);
    expect(await p.status()).toMatchObject({ outcome: "budget", iterations: 1 });
  });
});

test("Codex's standard permissions keep a command to the project, and to a folder in --allow", async ({
  project,
  withAgent,
}) => {
  const p = project();
  const { codex } = AGENTS;
  const script = each(codex.shell(`touch ${p.home}/a`), codex.shell(`touch ${p.out}/b`), say("Tried."));
  await withAgent(p, codex, script);
  // The sandpit is in the temporary folder, which Codex would allow.
  const exclusions = "sandbox_workspace_write = { exclude_slash_tmp = true, exclude_tmpdir_env_var = true }";
  writeFileSync(join(p.home, ".codex/config.toml"), `\n${exclusions}`, { flag: "a" });
  await callAgent(p, "codex", { settings: { allow: [`${p.out}/`] } });
  expect([existsSync(join(p.home, "a")), existsSync(join(p.out, "b"))]).toEqual([false, true]);
});

test("OpenCode's silent wait at a usage limit is seen in its log", async ({ project, withAgent }) => {
  const p = project();
  const limit = fail(429, "rate_limit_error", "Usage limit reached. It resets in 3 hours.", { "retry-after": "10800" });
  await withAgent(p, AGENTS.opencode, () => limit);
  const before = Date.now();
  const { failure } = await callAgent(p, "opencode");
  expect(failure.kind).toBe("limit");
  expect(failure.resetsAt).toBeGreaterThanOrEqual(before + 10_800_000);
});

test("OpenCode's unknown model is named, though its event does not name it", async ({ project, withAgent }) => {
  const p = project();
  await withAgent(p, AGENTS.opencode, each());
  expect((await callAgent(p, "opencode:nobody/nothing")).failure).toMatchObject({
    kind: "fatal",
    message: expect.stringContaining("nobody/nothing"),
    fix: expect.stringContaining("name a model"),
  });
});

test("Codex on a ChatGPT plan is on a subscription, and its limit holds to the end of the minute", async ({
  project,
  withAgent,
}) => {
  const p = project();
  const reset = (Math.floor(Date.now() / 60_000) + 120) * 60;
  const headers = { "x-codex-primary-used-percent": "99", "x-codex-primary-window-minutes": "300" };
  const limit = { status: 429, error: { type: "usage_limit_reached", plan_type: "plus", resets_at: reset + 30 } };
  await withAgent(p, AGENTS.codex, each({ ...AGENTS.codex.shell("ls"), headers }, limit));
  expect(await callAgent(p, "codex")).toMatchObject({
    failure: { kind: "limit", resetsAt: (reset + 60) * 1000 },
    usage: { tokens: 1250, subscription: true },
  });
});

test.for([
  ["usage_limit_reached", "workspace_owner_usage_limit_reached", "spend cap", "raise its spend limit"],
  ["usage_limit_reached", "workspace_member_credits_depleted", "out of credits", "add credit"],
  ["usage_not_included", "", "upgrade to Plus", "upgrade the account's plan"],
])("Codex's %s (%s) is final", async ([type, reached, words, fix], { project, withAgent }) => {
  const p = project();
  const headers = { "x-codex-rate-limit-reached-type": reached };
  await withAgent(p, AGENTS.codex, () => ({ status: 429, error: { type }, headers }));
  expect((await callAgent(p, "codex")).failure).toEqual({
    kind: "fatal",
    message: expect.stringContaining(words),
    fix: expect.stringContaining(fix),
    ...(type === "usage_limit_reached" && { isOutOfCredit: true }),
  });
});

test("a prompt that is too long for Codex to start with is final", async ({ project, withAgent }) => {
  const p = project();
  await withAgent(p, AGENTS.codex, each());
  const { failure } = await callAgent(p, "codex", { prompt: "x ".repeat(600_000) });
  expect(failure).toMatchObject({ kind: "fatal", fix: expect.stringContaining("shorten the prompt") });
});

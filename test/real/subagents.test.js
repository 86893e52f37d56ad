// What a CLI's subagents use and do counts as the call's own.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe } from "vitest";
import { callAgent } from "../agents/support.js";
import { linkTool } from "../support/tools.js";
import { AGENTS, test } from "./agents.js";
import { bash, say, use } from "./model-api.js";
import { expect, taskList, test as testClaude } from "./support.js";

const ONE_TASK = { "TASKS.md": taskList(1) };
const collaborate = (name, input) => ({ block: { ...use(name, input).block, namespace: "collaboration" } });
const levelIn = (message) => Number(/Level (\d)/.exec(JSON.stringify(message))?.[1] ?? 0);

/** `who` names a request's session, and ends with its depth. `delegate` gives the replies that await a subagent. */
const DELEGATION = {
  codex: {
    depth: 2,
    who({ client_metadata: about }) {
      const { thread_id, agent_name } = JSON.parse(about["x-codex-turn-metadata"]);
      return `${thread_id} ${agent_name.split("/").length - 2}`;
    },
    delegate: () => [
      collaborate("spawn_agent", { task_name: "part", message: "Do a part." }),
      collaborate("wait_agent", { timeout_ms: 300_000 }),
    ],
    handBack: say("Made."),
  },
  gemini: {
    depth: 1,
    who: ({ tools }) => String(Number(JSON.stringify(tools).includes("complete_task"))),
    delegate: () => [use("invoke_agent", { agent_name: "generalist", prompt: "Do a part." })],
    handBack: use("complete_task", { result: { response: "Made." } }),
  },
  opencode: {
    depth: 2,
    who: ({ messages }) => String(levelIn(messages[0])),
    delegate: (level) => [use("task", { description: "A part", prompt: `Level ${level}`, subagent_type: "general" })],
    handBack: say("Made."),
    allowNesting(p) {
      const nesting = { subagent_depth: 2, agent: { general: { permission: { task: "allow" } } } };
      p.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ ...JSON.parse(p.env.OPENCODE_CONFIG_CONTENT), ...nesting });
    },
  },
};

/** Each level hands the work down. `work(turn)` gives the deepest one's replies, and nothing once it is done. */
function delegating({ depth, who, delegate, handBack }, work) {
  const turns = new Map();
  return async ({ body }) => {
    const session = who(body);
    const [level, turn] = [Number(session.at(-1)), turns.get(session) ?? 0];
    turns.set(session, turn + 1);
    const reply = level === depth ? await work(turn) : delegate(level + 1)[turn];
    return reply ?? (level === 0 ? say("All done.") : handBack);
  };
}

describe.for(Object.entries(AGENTS))("%s", { timeout: 400_000 }, ([name, cli]) => {
  const { request, program, overAcp } = cli;
  // Over ACP, Gemini CLI denies itself a subagent in any other mode.
  const agent = name === "gemini --acp" ? `${cli.agent} --approval-mode yolo` : cli.agent;
  const delegation = DELEGATION[program];
  const prepare = async (p, withAgent, work) => {
    const api = await withAgent(p, cli, delegating(delegation, work));
    delegation.allowNesting?.(p);
    return api;
  };

  test("each request of its subagents counts once, and their tools are shown", async ({ project, withAgent }) => {
    const p = project();
    const work = [cli.write(join(p.dir, "a.txt")), cli.shell('echo "retries=$npm_config_fetch_retries."')];
    const api = await prepare(p, withAgent, (turn) => work[turn]);
    const { message, usage, activities } = await callAgent(p, agent, { settings: { permissions: "full" } });
    expect([message, p.has("a.txt")]).toEqual(["All done.", true]);
    expect(usage.costUsd).toBeCloseTo(api.requests.length * request.costUsd, 8);
    // Over ACP, OpenCode tells of the main session's last request alone.
    expect(usage.tokens).toBe((api.requests.length - Number(name === "opencode acp")) * request.tokens);
    expect(activities.flatMap(({ writes }) => writes ?? [])).toEqual([join(p.dir, "a.txt")]);
    expect(activities).toContainEqual({
      kind: "tool-result",
      text: expect.stringContaining("retries=."),
      failed: false,
    });
  });

  if (overAcp) return;

  test("a cost cap stops a confined subagent that would go on for ever", async ({ project, withAgent }) => {
    // With the `@`, Gemini CLI gets its prompt in a file, which it must be able to read inside.
    const p = project({ "TASKS.md": "- [ ] T1 Upgrade to react@18\n" });
    linkTool("bwrap", p.bin);
    await prepare(p, withAgent, (turn) => cli.write(join(p.dir, `${turn}.txt`)));
    const run = await p.ralph("run", "--agent", agent, "--max-cost", String(7 * request.costUsd));
    expect(run).toExit(3);
    expect(run.stdout).not.toContain("not confined");
    expect(await p.status()).toMatchObject({ outcome: "budget", iterations: 1 });
  });
});

test("Codex is not idle while a subagent works, and counts none of a session beside it", async ({
  project,
  withAgent,
}) => {
  const p = project(ONE_TASK);
  const { codex } = AGENTS;
  const work = (turn) => turn < 24 && sleep(500, codex.write(join(p.dir, `${turn}.txt`)));
  const api = await withAgent(
    p,
    codex,
    delegating(DELEGATION.codex, (turn) => work(turn) || undefined),
  );
  const [, beside] = await Promise.all([
    p.ralph("run", "--agent", "codex", "--idle-timeout", "8s", "--max-iterations", "1"),
    callAgent(p, "codex"),
  ]);
  expect(p.events().find(({ type }) => type === "agent-finished")).toMatchObject({ cutoff: null });
  const half = (api.requests.length / 2) * codex.request.tokens;
  expect([(await p.status()).tokens, beside.usage.tokens]).toEqual([half, half]);
});

describe("Claude Code", () => {
  const nested = (work) => (request) => {
    const level = levelIn(request.texts);
    const delegate = use("Agent", {
      description: "A part",
      prompt: `Level ${level + 1}`,
      subagent_type: "general-purpose",
    });
    return level === 2 ? work(request.turn) : [delegate, say("Done.")][request.turn];
  };

  testClaude("a nested subagent's requests are counted as they come", async ({ project, withClaude }) => {
    const p = project();
    await withClaude(
      p,
      nested((turn) => [bash("echo deep"), say("Made.")][turn]),
    );
    const { activities, totals } = await callAgent(p, "claude");
    expect(activities).toContainEqual(expect.objectContaining({ shell: true, detail: "echo deep" }));
    // Until the result, a request has a placeholder of 1 for its output.
    expect(totals.map(({ tokens }) => tokens)).toEqual([...[1, 2, 3, 4, 5, 6].map((count) => count * 1231), 6 * 1280]);
  });

  testClaude("a cost cap stops a nested subagent that would go on for ever", async ({ project, withClaude }) => {
    const p = project(ONE_TASK);
    await withClaude(
      p,
      nested((turn) => bash(`echo ${turn}`)),
    );
    expect(await p.ralph("run", "--agent", "claude", "--max-cost", "0.04")).toExit(3);
    expect(await p.status()).toMatchObject({ outcome: "budget", iterations: 1 });
  });
});

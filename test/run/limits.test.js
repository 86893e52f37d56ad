import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test } from "../support/test.js";
import { emit, failure, request, usageLimit } from "./claude-events.js";

const PROMPT = { "PROMPT.md": "Go." };
const DONE = "<promise>COMPLETE</promise>";
const SUBSCRIBER = `${emit({ type: "system", subtype: "init", apiKeySource: "none" })}
${emit({ type: "rate_limit_event", rate_limit_info: { status: "allowed" } })}
${request("some-model", 10)}`;

test("$1 an iteration under a $3 cap is three calls, each told what is left", async ({ project }) => {
  const p = project(PROMPT).agent("touch $CALL; result more 1", "claude");
  const run = await p.ralph("run", "--max-cost", "3");
  expect(run).toExit(3);
  expect([1, 2, 3].map((call) => p.args(call)[p.args(call).indexOf("--max-budget-usd") + 1])).toEqual(["3", "2", "1"]);
  expect(run.stdout).toMatch(/\$3\.00 \(reported\)\n +Next +ralph resume --max-cost 6/);

  expect(await p.ralph("resume")).toExit(3);
  expect(p.calls()).toBe(3);
  expect(await p.ralph("resume", "--max-cost", "4")).toExit(3);
  expect(await p.status()).toMatchObject({ iterations: 4, costUsd: 4 });
});

test("the default cap holds for a key but not for a subscription, and an explicit one for both", async ({
  project,
}) => {
  const keyed = project(PROMPT).agent("touch $CALL; result more 30", "claude");
  expect(await keyed.ralph("run", "--max-iterations", "3")).toExit(3);

  const p = project(PROMPT).agent(`touch $CALL\n${SUBSCRIBER}\nresult more 30`, "claude");
  const run = await p.ralph("run", "--max-iterations", "3");
  expect(run).toExit(2);
  expect(run.stdout).toContain("$90.00 (API-equivalent");
  expect(await p.ralph("resume", "--max-iterations", "9", "--max-cost", "100")).toExit(3);
});

test("tokens are limited, and a large context draws a warning", async ({ project }) => {
  const p = project(PROMPT).agent(`touch $CALL\n${request("some-model", 160_000)}\nresult more 0.1`, "claude");
  const run = await p.ralph("run", "--max-tokens", "300000");
  expect(run).toExit(3);
  expect(p.calls()).toBe(2);
  expect(run.stdout).toMatch(/context reached 160,000 tokens.*Split the task/);
});

test("the time limit ends an iteration that is under way, and stays used up on resume", async ({ project }) => {
  const p = project(PROMPT).agent("hang");
  expect(await p.run("--max-time", "3s")).toExit(3);
  await p.allGone();
  const calls = p.calls();
  expect(await p.ralph("resume")).toExit(3);
  expect(p.calls()).toBe(calls);
});

test.for([
  ["claude-sonnet-4-5", { costUsd: 1.3, estimatedCostCalls: 1, unknownCostCalls: 0 }, "$1.30 (estimated)"],
  ["claude-opus-9", { costUsd: 1.4, estimatedCostCalls: 1, unknownCostCalls: 0 }, "$1.40 (estimated)"],
  [
    "unheard-of",
    { costUsd: 1, estimatedCostCalls: 0, unknownCostCalls: 1 },
    "$1.00 (reported), cost unknown for 1 call",
  ],
])("a killed call on %s is never counted as free, and the counts go on", async ([model, spend, words], { project }) => {
  const script = `touch $CALL\n[ $CALL = 2 ] || { result more 1; exit; }\n${request(model, 100_000)}\n${emit({ type: "assistant", message: { content: [{ type: "text", text: "thinking" }] } })}\nhang`;
  const p = project(PROMPT).agent(script, "claude");
  const run = p.start(["run", "--max-iterations", "3"]);
  await run.prints("thinking");
  run.child.kill("SIGKILL");
  await run.done;
  expect(await p.status()).toMatchObject({ state: "interrupted", ...spend });
  expect((await p.ralph("status")).stdout).toContain(words);

  expect(await p.ralph("resume")).toExit(2);
  expect(await p.status()).toMatchObject({ iterations: 3, costUsd: spend.costUsd + 1 });
  expect(p.calls()).toBe(3);
});

test("a run that waits for one agent's limit goes on at once with another", async ({ project }) => {
  const p = project(PROMPT).agent(usageLimit(7200), "claude").agent("promise");
  const run = p.start(["run"]);
  await run.prints("Waiting for the usage limit");
  expect(await p.ralph("resume", "--agent-cmd", "agent")).toExit(0);
  expect(await run.done).toExit(0);
});

test("--no-wait, or a reset past the time limit, ends the run instead", async ({ project }) => {
  const p = project(PROMPT).agent(usageLimit(7200), "claude");
  expect(await p.ralph("run", "--no-wait")).toExit(6);
  expect(await p.ralph("run", "--max-time", "1h")).toExit(3);
  expect(p.calls()).toBe(2);
});

test("a wait ends on time after the machine has slept, and the sleep is not run time", async ({ project }) => {
  const p = project(PROMPT).agent(
    `if [ $CALL = 1 ]; then\n${usageLimit(7200)}\nexit 1; fi; result "${DONE}" 1`,
    "claude",
  );
  // As after a sleep, the wall clock jumps and the timers' clock does not.
  const clock = join(p.out, "clock.cjs");
  writeFileSync(
    clock,
    `const now = Date.now; Date.now = () => now() + (require("fs").existsSync("${p.out}/woken") ? 9e7 : 0);`,
  );
  const run = p.start(["run"], { env: { NODE_OPTIONS: `--require ${clock}` } });
  await run.prints("Waiting for the usage limit");
  p.signalAgent("woken");
  expect(await run.done).toExit(0);
  expect((await p.status()).runTimeMs).toBeLessThan(3_600_000);
});

test("a success that mentions a rate limit is no reason to wait", async ({ project }) => {
  const words = "API Error: 429. You have hit your limit, resets 5pm. Invalid API key.";
  const read = emit({ type: "user", message: { content: [{ type: "tool_result", content: words, is_error: true }] } });
  const p = project(PROMPT).agent(`${read}\nresult "${words} ${DONE}" 1`, "claude");
  expect(await p.ralph("run")).toExit(0);
  expect(p.events().map(({ type }) => type)).not.toContain("wait-started");
});

test.for([
  ["in a result, with exit 0", failure("authentication_failed", 401, "Invalid API key")],
  [
    "while the CLI retries",
    `${emit({ type: "system", subtype: "api_retry", error: "authentication_failed", error_status: 401 })}\nhang`,
  ],
])("a bad login is exit 6 at once, with the fix: %s", async ([, script], { project }) => {
  const p = project(PROMPT).agent(script, "claude");
  const run = await p.ralph("run");
  expect(run).toExit(6);
  expect(run.stdout).toMatch(/Next +log in with/);
  expect([p.calls(), (await p.status()).iterations]).toEqual([1, 0]);
});

test("a crash is retried, and the tick that it left is not believed", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("[ $CALL = 1 ] && work && tick T1 && kill -9 $$; claim");
  expect(await p.run("--max-iterations", "1")).toExit(0);
  expect(p.calls()).toBe(2);
  expect(p.tracked()).toContain("T1.txt");
});

test("an agent that always fails is retried five times, ever more slowly", async ({ project }) => {
  const p = project(PROMPT).agent("echo 'no route' >&2; exit 3");
  const run = await p.run();
  expect(run).toExit(6);
  expect(run.stdout).toContain("failed 6 times in a row: it exited with 3 (no route)");
  const failures = p.events().filter(({ type }) => type === "agent-finished");
  const waits = p.events().filter(({ type }) => type === "wait-started");
  expect(waits.map(({ until }, index) => until - failures[index].at)).toEqual([1000, 2000, 4000, 8000, 16_000]);
});

test("a denied command is a warning with progress, and with none a stop that names the rule", async ({ project }) => {
  const permission_denials = [{ tool_name: "Bash", tool_input: { command: "docker build ." } }];
  const denied = emit({ type: "result", subtype: "success", result: "I could not.", permission_denials });
  const p = project(PROMPT).agent(
    `touch work; case "$*" in *docker*) result "${DONE}" 0; exit;; esac\n${denied}`,
    "claude",
  );
  const run = await p.ralph("run");
  expect(run).toExit(5);
  expect(p.calls()).toBe(2);
  expect(run.stdout).toMatch(/! The agent was denied.*Next +ralph resume --allow 'Bash\(docker:\*\)'/s);
  expect(await p.ralph("resume", "--allow", "Bash(docker:*)")).toExit(0);
});

test("the banner says that a key is billed, and its value is never printed or stored", async ({ project }) => {
  const key = "sk-ant-dummy-0123456789";
  const p = project(PROMPT).agent(`touch work; env >&2; result "$ANTHROPIC_API_KEY. ${DONE}" 1`, "claude");
  const run = await p.start(["run", "--check", "env"], { env: { ANTHROPIC_API_KEY: key } }).done;
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/Billing +calls are billed to the key in ANTHROPIC_API_KEY/);
  const stored = readdirSync(p.runFolder(), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const everything = [
    run.stdout,
    ...stored.map((file) => readFileSync(join(file.parentPath, file.name), "utf8")),
  ].join();
  expect(everything).toContain("ANTHROPIC_API_KEY=[ANTHROPIC_API_KEY]");
  expect(everything).not.toContain(key);
});

test("a flood of output is capped on disk with a note of the cut, and the signal after it counts", async ({
  project,
}) => {
  const p = project(PROMPT).agent(
    "yes 'a line of the flood' | head -c 30000000; head -c 30000000 /dev/zero | tr '\\0' x; echo; promise",
  );
  const run = await p.run();
  expect(run).toExit(0);
  const log = join(p.runFolder(), "iterations/001/agent.log");
  expect(statSync(log).size).toBeLessThan(10_000_000);
  expect(readFileSync(log, "utf8")).toMatch(/log cut here.*long line cut.*<promise>COMPLETE<\/promise>\n$/s);
  expect(run.stdout.length + statSync(p.journalFile()).size).toBeLessThan(500_000);
});

// The rules are in test/core/night.test.js, on a fake clock. These cases show that real processes follow them.
import { callAgent, standIn } from "../agents/support.js";
import { emit, failure } from "../run/claude-events.js";
import { expect, taskList, test, until } from "../support/test.js";

const DONE = 'work; result "<promise>TASK_DONE</promise>" 1';
const failuresOf = (p) => p.events().flatMap(({ reply }) => reply?.failure ?? []);
const subscription = (info) => emit({ type: "rate_limit_event", rate_limit_info: { resetsAt: 4102444800, ...info } });

test("a short night: two outages, a usage limit, a kill and a stuck task", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(5) }).agent(`
    first() { [ ! -e "$OUT/$1" ] && touch "$OUT/$1"; }
    case $TASK in
      T1) if first a || first b; then echo 'API Error: 529 Overloaded'; exit 1; fi;;
      T2) if first c; then echo "Claude AI usage limit reached|$(node -p 'Math.ceil(Date.now() / 1000) + 3')"; exit 1; fi;;
      T3) echo $CALL > broken;;
      T4) if first d; then hang; fi;;
      T5) if first e; then echo 'connect ECONNRESET' >&2; exit 1; fi;;
    esac
    work; claim`);
  const run = p.startRun("--check", "test ! -e broken", "--max-attempts", "2", "--max-iterations", "7");
  await p.agentReaches("hanging");
  run.child.kill("SIGKILL");
  await run.done;
  await p.allGone();
  expect(await p.ralph("resume")).toExit(5);
  expect(p.tracked()).toEqual(["T1.txt", "T2.txt", "T4.txt", "T5.txt", "TASKS.md"]);
  expect(await p.status()).toMatchObject({ iterations: 7, tasks: { done: 4, blocked: 1 } });
  expect(failuresOf(p).map(({ outage, kind }) => outage ?? kind)).toEqual(["service", "service", "limit", "network"]);
});

test("an outage holds all lanes, shows in status, and ends at a cancel", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent("echo 'Overloaded. Try again in 50 minutes.' >&2; exit 1");
  const run = p.startRun("--parallel", "2");
  await run.prints("An outage, for");
  await until(async () => (await p.status()).state === "waiting", "both lanes to wait");
  expect(await p.status()).toMatchObject({
    iterations: 0,
    waitReason: "Overloaded. Try again in 50 minutes.",
    outageSince: expect.any(Number),
  });
  expect((await p.ralph("status")).stdout).toMatch(/Why +An outage, for \S+ so far: Overloaded/);
  expect(await p.ralph("cancel")).toExit(0);
  expect(await run.done).toExit(130);
  expect(p.calls()).toBeLessThanOrEqual(2);
});

test("the default reviewer is asked again after an outage, so the task is proven", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }, { proof: true }).agent(
    `case $CALL in 1) ${DONE};; 2) ${failure("server_error", 529, "API Error: 529")}\n;; *) result APPROVE 1;; esac`,
    "claude",
  );
  expect(await p.ralph("run")).toExit(0);
  expect([p.calls(), (await p.status()).proofs[0].by]).toEqual([3, ["review"]]);
});

test("the fallback takes over when credit runs out", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("echo 'Credit balance is too low'; exit 1");
  p.agent("work; claim", "spare");
  expect(await p.run("--fallback", "cmd:spare")).toExit(0);
  expect(p.calls()).toBe(3);
});

test("at --max-usage, --no-wait ends the run with the work so far", async ({ project }) => {
  const used = subscription({ status: "allowed_warning", rateLimitType: "five_hour", utilization: 0.85 });
  const p = project({ "TASKS.md": taskList(2) }).agent(`${used}\n${DONE}`, "claude");
  const run = await p.ralph("run", "--max-usage", "80", "--no-wait");
  expect(run).toExit(6);
  expect([run.stdout, p.calls()]).toEqual([expect.stringContaining("--max-usage is 80"), 1]);
  expect(p.tracked()).toContain("T1.txt");
});

test("overage stops the call and is waited out, until resume allows it", async ({ project }) => {
  const overage = subscription({ status: "rejected", rateLimitType: "five_hour", isUsingOverage: true });
  const p = project({ "TASKS.md": taskList(1) }).agent(`${overage}\n[ $CALL = 1 ] && hang; ${DONE}`, "claude");
  const run = p.start(["run", "--max-time", "0", "--max-iterations", "1"]);
  await run.prints("Waiting for the usage limit");
  expect((await p.status()).waitReason).toContain("--allow-overage");
  expect(await p.ralph("resume", "--allow-overage")).toExit(0);
  expect(await run.done).toExit(0);
});

test.for([
  ["80", "only claude and codex report"],
  ["0.8", "a whole percentage"],
])("--max-usage %s is refused for a command", async ([percent, words], { project }) => {
  const run = await project({ "TASKS.md": taskList(1) })
    .agent("claim")
    .run("--max-usage", percent);
  expect(run).toMatchObject({ code: 64, stderr: expect.stringContaining(words) });
});

test("a CLI that never has an answer before the idle timeout is in an outage", async ({ project }) => {
  const p = project();
  standIn(p, "gemini", [{ hang: true }]);
  expect((await callAgent(p, "gemini", { idleTimeoutMs: 300 })).failure).toMatchObject({ outage: "network" });
});

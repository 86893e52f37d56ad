import { expect, test } from "../support/test.js";
import { CYCLE, LIST, PLAN, shown, withPlanner } from "./support.js";

const failing = (text) =>
  `echo '${JSON.stringify({ type: "result", subtype: "success", is_error: true, result: text })}'`;
const limited = (seconds) =>
  `${failing("Claude AI usage limit reached|@")} | sed "s/@/$(node -p 'Math.ceil(Date.now() / 1000) + ${seconds}')/"`;
const claude = (p, script, drafts) => withPlanner(p, script, drafts, "claude");

test("--max-cost covers every call, and what is left is passed down", async ({ project }) => {
  const p = claude(project(), "draft 1; result Done. 1", [CYCLE]);
  const planned = await p.ralph("plan", "A shed", "--max-cost", "1.5");
  expect(planned).toExit(3);
  expect([1, 2].map((call) => p.args(call)[p.args(call).indexOf("--max-budget-usd") + 1])).toEqual(["1.5", "0.5"]);
  expect(shown(planned, "Spent")).toMatch(/^2 calls, .*\$2\.00 \(reported\)/);
  expect(p.has(LIST)).toBe(false);
});

test("a bad login ends it at once, with the fix", async ({ project }) => {
  const p = claude(project(), failing("Not logged in · Please run /login"));
  const planned = await p.ralph("plan", "A shed");
  expect(planned).toExit(6);
  expect(shown(planned, "Next")).toMatch(/log.?in.*ralph plan/i);
  expect(p.calls()).toBe(1);
});

test("a passing fault is retried, and a draft that is sent back is escalated", async ({ project }) => {
  const p = withPlanner(project(), '[ "$CALL" = 1 ] && exit 1; [ "$1" = strong ] && draft 2 || draft 1', [CYCLE, PLAN]);
  expect(await p.plan("A shed", "--escalate", "cmd:agent strong")).toExit(0);
  expect([1, 2, 3].map((call) => p.args(call)[0])).toEqual(["", "", "strong"]);
});

test.for([
  [["--no-wait"], 6],
  [["--max-time", "10m"], 3],
  [["--fallback", "cmd:agent"], 0],
])("at a usage limit, %j gives exit %i", async ([args, code], { project }) => {
  const p = withPlanner(claude(project(), limited(3600)), "draft 1");
  const planned = await p.ralph("plan", "A shed", ...args);
  expect(planned).toExit(code);
  expect(planned.stdout).toContain("usage limit");
});

test("a usage limit is waited for, and Ctrl+C ends the wait", async ({ project }) => {
  const p = claude(project(), `[ "$CALL" = 1 ] && ${limited(1)} && exit; ${limited(5400)}`);
  const planning = p.start(["plan", "A shed"]);
  await planning.prints("Trying again in 1h");
  planning.child.kill("SIGINT");
  expect(await planning.done).toExit(130);
  expect(p.calls()).toBe(2);
});

test("--max-time ends a call", async ({ project }) => {
  const planned = await withPlanner(project(), "hang").plan("A shed", "--max-time", "1s");
  expect(planned).toExit(3);
  expect(shown(planned, "Next")).toContain("--max-time");
});

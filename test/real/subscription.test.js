// The real CLIs turn the vendors' headers into the reports that --max-usage and --allow-overage go by.
import { join } from "node:path";
import { callAgent } from "../agents/support.js";
import { AGENTS, test } from "./agents.js";
import { say, write } from "./model-api.js";
import { expect, TASK_DONE, taskList } from "./support.js";

const RESET = Math.floor(Date.now() / 1000) + 7200;
const unified = (headers) =>
  Object.fromEntries(
    Object.entries({ reset: RESET, "representative-claim": "five_hour", ...headers }).map(([name, value]) => [
      `anthropic-ratelimit-unified-${name}`,
      String(value),
    ]),
  );
const NEARLY_USED = unified({ status: "allowed", "5h-utilization": 0.93, "5h-reset": RESET });
const OVERAGE = unified({ status: "rejected", "overage-status": "allowed" });

test.for([
  ["stops at --max-usage", NEARLY_USED, ["--max-usage", "90"], 6, "93% of the subscription's window"],
  ["stops short of paid overage", OVERAGE, [], 6, "--allow-overage"],
  ["goes on under --allow-overage", OVERAGE, ["--allow-overage"], 0, "paid overage allowed"],
])("Claude Code %s", async ([, headers, flags, code, words], { project, withClaude }) => {
  const p = project({ "TASKS.md": taskList(2) });
  await withClaude(p, ({ call, turn }) => ({
    ...[write(join(p.dir, `${call}.txt`), "a\n"), TASK_DONE][turn],
    headers,
  }));
  delete p.env.ANTHROPIC_API_KEY;
  p.env.CLAUDE_CODE_OAUTH_TOKEN = "dummy-subscription-token";
  const run = await p.ralph("run", "--no-wait", ...flags);
  expect(run).toExit(code);
  expect(run.stdout).toContain(words);
});

test.for([
  [85, false, {}],
  [100, true, { isOverage: true }],
])("Codex reports that %i%% of a window is used", async ([usedPercent, hasCredits, more], { project, withAgent }) => {
  const p = project();
  const headers = {
    "x-codex-primary-used-percent": String(usedPercent),
    "x-codex-primary-window-minutes": "300",
    "x-codex-primary-reset-at": String(RESET),
    "x-codex-credits-has-credits": String(hasCredits),
    "x-codex-credits-unlimited": "false",
  };
  await withAgent(p, AGENTS.codex, () => ({ ...say("Done."), headers }));
  expect((await callAgent(p, "codex")).windows).toEqual([{ usedPercent, resetsAt: RESET * 1000, ...more }]);
});

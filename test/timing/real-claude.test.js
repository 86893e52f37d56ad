import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { bash, calls, fail, write } from "../real/model-api.js";
import { expect, TASK_DONE, taskList, test, until } from "../real/support.js";

const work = (p) => [write(join(p.dir, "work.txt"), "done\n"), TASK_DONE];
/** A process that has ended but has not been collected is not alive. */
const isAlive = (pid) => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout);

/** Leaves a child in a session of its own, ignores polite signals, and writes down who must die. */
const STUBBORN = `
const { spawn } = require("node:child_process");
const child = spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
require("node:fs").writeFileSync(process.env.OUT + "/pids", [process.ppid, process.pid, child.pid].join(" "));
require("node:fs").writeFileSync(process.env.OUT + "/started", "");
setTimeout(() => {}, 600000);
`;

test("cancel during a long shell command leaves nothing alive, and keeps the count of tokens", async ({
  project,
  withClaude,
}) => {
  const p = project({ "TASKS.md": taskList(1), "stubborn.js": STUBBORN });
  await withClaude(p, calls([bash("node stubborn.js")]));
  const run = p.start(["run"]);
  await p.agentReaches("started");
  const cli = spawnSync("pgrep", ["-P", String(run.child.pid)], { encoding: "utf8" })
    .stdout.trim()
    .split("\n");
  const pids = [...cli, ...p.noted("pids").split(" ")];
  expect(pids.filter(isAlive)).toEqual(pids);

  expect(await p.ralph("cancel")).toExit(0);
  await until(() => !pids.some(isAlive), "every process to end");
  expect([130, 143]).toContain((await run.done).code);
  expect(await p.status()).toMatchObject({ outcome: "cancelled", tasks: { done: 0 } });
  expect((await p.status()).tokens).toBeGreaterThan(0);
});

test("a subscription's usage limit is waited out, and uses up no iteration", async ({ project, withClaude }) => {
  const p = project({ "TASKS.md": taskList(1) });
  const limits = (status, reset) => ({
    "anthropic-ratelimit-unified-status": status,
    "anthropic-ratelimit-unified-reset": String(reset),
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
  });
  let reset;
  const api = await withClaude(p, ({ turn }) => {
    reset ??= Math.ceil(Date.now() / 1000) + 8;
    return Date.now() < reset * 1000
      ? fail(429, "rate_limit_error", "This request would exceed your limit.", limits("rejected", reset))
      : { ...work(p)[turn], headers: limits("allowed", reset + 18_000) };
  });
  delete p.env.ANTHROPIC_API_KEY;
  p.env.CLAUDE_CODE_OAUTH_TOKEN = "dummy-subscription-token";

  const run = await p.ralph("run", "--max-iterations", "1");
  expect(run).toExit(0);
  const failures = p.events().flatMap(({ reply }) => reply?.failure ?? []);
  expect(failures).toMatchObject([{ kind: "limit", resetsAt: reset * 1000 }]);
  expect(api.requests.map(({ call }) => call)).toEqual([1, 2, 2]);
  expect(run.stdout).toContain("API-equivalent");
});

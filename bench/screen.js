// The runner's peak memory while an agent prints 1 GB under the live view, and what an idle view costs. It needs tmux.
// Run with `node bench/screen.js`.
import { readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import "../scripts/setup.js";
import { Sandpit } from "../test/support/sandpit.js";
import { inTerminal } from "../test/support/tmux.js";
import { makeScratch } from "../test/support/tools.js";

const GOAL_MB = 150;
const IDLE_SECONDS = 20;
const SIZE = { columns: 200, rows: 50 };

const lines = (text, bytes) => `yes '${text}' | head -c ${bytes}; echo`;
const oneLine = (bytes) => `head -c ${bytes} /dev/zero | tr '\\0' x; echo`;
const mixed = `${lines("a line of output, of about the length that a build prints", 5e8)}; ${oneLine(5e8)}`;
const toolResult = JSON.stringify({
  type: "user",
  message: { content: [{ type: "tool_result", content: "输出 output ".repeat(300) }] },
});
const finish = 'result "<promise>COMPLETE</promise>" 1';
// The view is given the first 2 MB of each call, so many calls ask more of it than one does.
const inCalls = `echo $CALL > n; ${lines(toolResult, 2e7)}; if [ $CALL = 50 ]; then ${finish}; else result on 0; fi`;

const CASES = {
  "command, 1 GB, half on one line": { agent: `${mixed}; promise` },
  "Claude Code, 1 GB, half on one line": { claude: `${mixed}; ${finish}` },
  "Claude Code, 1 GB in 50 calls, output shown": { claude: inCalls, key: "o" },
  "the same, on a terminal that has stopped": { claude: inCalls, key: "o", stopped: true },
};

const scratch = makeScratch();

/** Starts a run whose agent waits for the view to be up. `usage` is the runner's, as it exited. */
async function start({ agent, claude }, flags = []) {
  const p = new Sandpit(scratch, { "PROMPT.md": "Go." });
  p.agent(`touch "$OUT/up"; await go; ${agent ?? claude}`, agent ? "agent" : "claude");
  const [probe, usage] = ["probe.cjs", "usage"].map((file) => join(p.out, file));
  const note = `require("fs").appendFileSync("${usage}", JSON.stringify(process.resourceUsage()) + "\\n")`;
  writeFileSync(probe, `process.on("exit", () => ${note}); process.on("SIGUSR2", () => ${note});`);
  const args = ["run", "--max-iterations", "0", ...(agent ? ["--agent-cmd", "agent"] : []), ...flags];
  let close;
  const finished = (end) => {
    close = end;
  };
  const terminal = inTerminal(p, args, { ...SIZE, finished, env: { NODE_OPTIONS: `--require ${probe}` } });
  await p.agentReaches("up");
  const end = async () => {
    while (!p.events().some(({ type }) => type === "run-ended")) await sleep(500);
  };
  const usages = async () => {
    const { code, stdout } = await terminal.done().finally(close);
    if (code !== 0) throw new Error(`The run ended with exit ${code}:\n${stdout.slice(-2000)}`);
    return readFileSync(usage, "utf8").trim().split("\n").map(JSON.parse);
  };
  return { p, terminal, end, usages };
}

const floods = {};
for (const [name, { key, stopped, ...agent }] of Object.entries(CASES)) {
  const { p, terminal, end, usages } = await start(agent);
  await terminal.shows("p pause");
  if (key) terminal.press(key);
  const server = Number(terminal.tmux("display", "-p", "#{pid}"));
  if (stopped) process.kill(server, "SIGSTOP");
  const started = performance.now();
  p.signalAgent("go");
  await end().finally(() => process.kill(server, "SIGCONT"));
  const megabytes = Math.round(((await usages()).at(-1).maxRSS * 1024) / 1e6);
  floods[name] = { "peak MB": megabytes, seconds: Math.round((performance.now() - started) / 1000) };
  if (megabytes >= GOAL_MB) process.exitCode = 1;
}
console.table(floods);

const idle = {};
for (const [name, flags] of Object.entries({ "live view": [], "plain lines": ["--plain"] })) {
  const { p, usages } = await start({ agent: "sleep 1; promise" }, flags);
  const [lock] = p.sh('find "$RALPH_HOME" -type l -path "*/lock/*"').split("\n");
  const { pid } = JSON.parse(readlinkSync(lock));
  for (const seconds of [2, IDLE_SECONDS]) {
    await sleep(seconds * 1000);
    process.kill(pid, "SIGUSR2");
  }
  p.signalAgent("go");
  const [before, after] = (await usages()).map((usage) => usage.userCPUTime + usage.systemCPUTime);
  idle[name] = { "% of a core, while the agent is silent": Number(((after - before) / IDLE_SECONDS / 1e4).toFixed(1)) };
}
console.table(idle);
rmSync(scratch, { recursive: true });

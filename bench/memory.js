// The runner's peak memory while an agent or a check prints 1 GB. Run with `node bench/memory.js`.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import "../scripts/setup.js";
import { Sandpit } from "../test/support/sandpit.js";
import { makeScratch } from "../test/support/tools.js";

const GOAL_MB = 120;
const lines = (text, bytes) => `yes '${text}' | head -c ${bytes}; echo`;
const oneLine = (bytes) => `head -c ${bytes} /dev/zero | tr '\\0' x; echo`;
const toolResult = JSON.stringify({
  type: "user",
  message: { content: [{ type: "tool_result", content: "x".repeat(4000) }] },
});
const mixed = `${lines("a line of output, of about the length that a build prints", 5e8)}; ${oneLine(5e8)}`;
const finish = 'result "<promise>COMPLETE</promise>" 1';

const CASES = {
  "command, quiet": { agent: "promise" },
  "command, 1 GB, half on one line": { agent: `${mixed}; promise` },
  "Claude Code, quiet": { claude: finish },
  "Claude Code, 1 GB of events": { claude: `${lines(toolResult, 1e9)}; ${finish}` },
  "Claude Code, 1 GB, half on one line": { claude: `${mixed}; ${finish}` },
  "check, 1 GB, half on one line": { agent: "promise", check: mixed },
};

const scratch = makeScratch();
const rows = {};
for (const [name, { agent, claude, check }] of Object.entries(CASES)) {
  const p = new Sandpit(scratch, { "PROMPT.md": "Go." }).agent(agent ?? claude, agent ? "agent" : "claude");
  const [probe, peak] = ["probe.cjs", "peak"].map((file) => join(p.out, file));
  writeFileSync(
    probe,
    `process.on("exit", () => require("fs").writeFileSync("${peak}", String(process.resourceUsage().maxRSS)));`,
  );
  const started = performance.now();
  const args = ["run", ...(agent ? ["--agent-cmd", "agent"] : []), ...(check ? ["--check", check] : [])];
  const { code, stdout } = await p.start(args, { env: { NODE_OPTIONS: `--require ${probe}` } }).done;
  if (code !== 0) throw new Error(`${name} ended with exit ${code}:\n${stdout.slice(-2000)}`);
  const megabytes = Math.round((Number(readFileSync(peak, "utf8")) * 1024) / 1e6);
  rows[name] = { "peak MB": megabytes, seconds: Math.round((performance.now() - started) / 100) / 10 };
  if (megabytes >= GOAL_MB) process.exitCode = 1;
}
rmSync(scratch, { recursive: true });
console.table(rows);

// The goals for speed and size. Run with `node bench/goals.js [ROW...]`.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import "../scripts/setup.js";
import { RALPH, Sandpit, taskList } from "../test/support/sandpit.js";
import { makeScratch } from "../test/support/tools.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const FILES_IN_A_FOLDER = 100;
/** It changes one source file, so that every iteration has work to guard, check and commit. */
const INSTANT_AGENT = `#!/bin/sh
cat > /dev/null
echo "export const step = $RALPH_ITERATION;" > src/step.js
if [ "$RALPH_ITERATION" = "$LAST" ]; then echo '<promise>COMPLETE</promise>'; else echo 'One more step.'; fi
`;
const BASH_LOOP = `for ((i = 1; i <= LAST; i++)); do
  RALPH_ITERATION=$i agent < PROMPT.md && check && git add -A && git commit -q -m "Iteration $i" || exit
done`;
const RUN = [RALPH, "run", "--agent-cmd", "agent", "--check", "check", "--proof", "off", "--max-iterations", "0"];

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const ratio = (ms, baseMs) => ({ figure: ms / baseMs, detail: `${ms.toFixed(0)} ms against ${baseMs.toFixed(0)} ms` });

/** In milliseconds. It throws if the program fails. */
function time(p, [program, ...args], env = {}) {
  const started = performance.now();
  execFileSync(program, args, { cwd: p.dir, env: { ...p.env, ...env }, maxBuffer: Number.POSITIVE_INFINITY });
  return performance.now() - started;
}

/** Two timings take turns, so that a change of load falls on both alike. */
function compare(repeats, measured, base) {
  const pairs = Array.from({ length: repeats }, () => [measured(), base()]);
  return ratio(...[0, 1].map((side) => median(pairs.map((pair) => pair[side]))));
}

/** A packed repository of so many files, with the instant agent and a check that passes. */
export function instantProject(scratch, files) {
  const p = new Sandpit(scratch, { "PROMPT.md": "Take one more step.\n", "src/step.js": "" }, { commit: false });
  const path = (at) => `lib/part-${Math.floor(at / FILES_IN_A_FOLDER)}/file-${at}.js`;
  for (let at = 2; at < files; at++) p.write({ [path(at)]: `export const value = ${at};\n` });
  // With this threshold, `add` writes one pack in place of an object for each file.
  p.sh("git config gc.auto 0 && git -c core.bigFileThreshold=1 add -A && git commit -q -m start");
  // Git reads a file again for as long as it is no older than the index.
  p.sh("sleep 1 && git update-index --refresh --force-write-index");
  writeFileSync(join(p.bin, "agent"), INSTANT_AGENT, { mode: 0o755 });
  writeFileSync(join(p.bin, "check"), "#!/bin/sh\n", { mode: 0o755 });
  return p;
}

/** `ralph --version` against a bare start of Node. */
export function startUp(scratch) {
  const p = new Sandpit(scratch, {}, { git: false });
  writeFileSync(join(p.out, "empty.js"), "");
  return compare(
    31,
    () => time(p, ["node", RALPH, "--version"]),
    () => time(p, ["node", join(p.out, "empty.js")]),
  );
}

/** A whole run, with its start-up, against the plain loop in the same repository. */
export function overhead(scratch, { files, iterations = 100, repeats = 1 }) {
  const p = instantProject(scratch, files);
  const commits = () => Number(p.git("rev-list", "--count", "HEAD"));
  const timeLoop = (argv) => {
    const before = commits();
    const ms = time(p, argv, { LAST: String(iterations) });
    if (commits() - before !== iterations) throw new Error(`${argv[0]} did not commit once in each iteration.`);
    return ms;
  };
  return compare(
    repeats,
    () => timeLoop(["node", ...RUN]),
    () => timeLoop(["bash", "-c", BASH_LOOP]),
  );
}

function iterationTimes(p) {
  const starts = p.events().flatMap(({ type, at }) => (type === "iteration-started" ? at : []));
  return starts.slice(1).map((at, index) => at - starts[index]);
}

/** One iteration's time is mostly noise, so each side is the median of the 19 that lie around it. */
export function slowdown(scratch, { early = 10, late = 1000 } = {}) {
  const p = instantProject(scratch, 20);
  time(p, ["node", ...RUN], { LAST: String(late + 10) });
  const times = iterationTimes(p);
  const around = (iteration) => median(times.slice(iteration - 10, iteration + 9));
  return ratio(around(late), around(early));
}

/** The agent ticks its task, as most do. The two plans take turns, and each side is the median of its iterations. */
export function planSize(scratch, { short = 200, long = 2000, iterations = 30, repeats = 3 } = {}) {
  const iterationAmong = (tasks) => () => {
    const p = new Sandpit(scratch, { "TASKS.md": taskList(tasks) }).agent('work; tick "$TASK "');
    const argv = [...RUN.slice(0, -1), String(iterations)];
    writeFileSync(join(p.bin, "check"), "#!/bin/sh\n", { mode: 0o755 });
    const { status, stderr } = spawnSync("node", argv, { cwd: p.dir, env: p.env, encoding: "utf8" });
    if (status !== 2 || p.subjects().length <= iterations) throw new Error(`The run ended with ${status}. ${stderr}`);
    return median(iterationTimes(p));
  };
  return compare(repeats, iterationAmong(long), iterationAmong(short));
}

/** `ralph tasks` on a long list against a short one. What it takes for one task is left out, as start-up. */
export function readingTasks(scratch) {
  const p = new Sandpit(scratch, Object.fromEntries([1, 1000, 10_000].map((size) => [`${size}.md`, taskList(size)])));
  const read = (size) => time(p, ["node", RALPH, "tasks", `${size}.md`, "--json"]);
  const reading = (size) => () => read(size) - read(1);
  return compare(7, reading(10_000), reading(1000));
}

/** The runner's peak resident memory, in MB, in a run that must complete. */
export function peakMemory(p, args) {
  const [probe, peak] = ["probe.cjs", "peak"].map((file) => join(p.out, file));
  const note = `require("fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(probe, `process.on("exit", () => ${note});`);
  const ms = time(p, ["node", "--require", probe, RALPH, "run", "--proof", "off", ...args]);
  return { figure: (Number(readFileSync(peak, "utf8")) * 1024) / 1e6, detail: `in ${(ms / 1000).toFixed(1)} s` };
}

/** Ten tasks through Claude Code's stream. Each adds a module and its test, which the guard parses and `node` runs. */
export function usualMemory(scratch) {
  const p = new Sandpit(scratch, { "TASKS.md": taskList(10), "package.json": '{ "type": "module" }\n' });
  const script = `mkdir -p src test
echo "export const value = $CALL;" > src/$TASK.js
cat > test/$TASK.test.js << END
import assert from "node:assert";
import test from "node:test";
import { value } from "../src/$TASK.js";
test("$TASK has its value", () => assert.equal(value, $CALL));
END
result "<promise>TASK_DONE</promise>" 0.1`;
  return peakMemory(p.agent(script, "claude"), ["--check", "node --test"]);
}

/** The agent prints 1 GB, half as Claude Code's events and half on one line. */
export function floodMemory(scratch) {
  const event = { type: "user", message: { content: [{ type: "tool_result", content: "x".repeat(4000) }] } };
  const script = `yes '${JSON.stringify(event)}' | head -c 500000000; echo
head -c 500000000 /dev/zero | tr '\\0' x; echo
result "<promise>COMPLETE</promise>" 1`;
  return peakMemory(new Sandpit(scratch, { "PROMPT.md": "Go." }).agent(script, "claude"), []);
}

/** The disk space, in MB, that installing the packed package takes. */
export function installedSize(scratch) {
  const p = new Sandpit(scratch, { "package.json": "{}" }, { git: false });
  const npm = (cwd, ...args) =>
    execFileSync("npm", [...args, "--ignore-scripts", "--offline"], { cwd, env: p.env, encoding: "utf8" });
  const tarball = npm(ROOT, "pack", "--silent", "--pack-destination", p.out).trim().split("\n").at(-1);
  npm(p.dir, "install", "--no-audit", join(p.out, tarball));
  const kilobytes = Number.parseInt(execFileSync("du", ["-sk", "node_modules"], { cwd: p.dir, encoding: "utf8" }), 10);
  return { figure: (kilobytes * 1024) / 1e6, detail: p.sh("ls node_modules").replaceAll("\n", ", ") };
}

const times = (measure, goal, take) => ({ measure, goal, take, unit: "times" });
const megabytes = (measure, goal, take) => ({ measure, goal, take, unit: "MB" });

export const GOALS = {
  version: times("--version, against a bare node", 1.5, startUp),
  small: times("100 iterations in 20 files, against bash", 3, (at) => overhead(at, { files: 20, repeats: 3 })),
  large: times("100 iterations in 50,000 files, against bash", 3, (at) => overhead(at, { files: 50_000 })),
  long: times("Iteration 1,000, against iteration 10", 1.3, slowdown),
  plan: times("An iteration among 2,000 tasks, against 200", 2, planSize),
  tasks: times("Reading 10,000 tasks, against 1,000", 12, readingTasks),
  memory: megabytes("Peak memory, in a usual run", 90, usualMemory),
  flood: megabytes("Peak memory, with 1 GB of output", 120, floodMemory),
  size: megabytes("Installed, without the optional parts", 20, installedSize),
};

function main(names) {
  const unknown = names.find((name) => !Object.hasOwn(GOALS, name));
  if (unknown) throw new Error(`There is no row "${unknown}". The rows are ${Object.keys(GOALS).join(", ")}.`);
  const scratch = makeScratch();
  try {
    const rows = names.map((name) => {
      const { measure, goal, take, unit } = GOALS[name];
      const { figure, detail } = take(scratch);
      if (figure > goal) process.exitCode = 1;
      const result = figure > goal ? "missed" : "met";
      return [name, { measure, figure: `${figure.toFixed(2)} ${unit}`, goal: `${goal} ${unit}`, result, detail }];
    });
    console.table(Object.fromEntries(rows));
    console.log(`Load average: ${loadavg()[0].toFixed(1)}`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  main(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GOALS));

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const RALPH = fileURLToPath(new URL("../../dist/ralph.js", import.meta.url));

const ESCAPE = fileURLToPath(new URL("escape.js", import.meta.url));

/** What a scripted agent can use. `$CALL` counts its calls from 1, and `$OUT` is a folder outside the project. */
const PRELUDE = String.raw`#!/bin/sh
CALL=$(( $(ls "$OUT/calls" | wc -l) + 1 ))
until (set -C; : > "$OUT/calls/$CALL") 2> /dev/null || [ ! -w "$OUT/calls" ]; do CALL=$(( CALL + 1 )); done
PROMPT="$OUT/calls/$CALL"
cat > "$PROMPT"
printf '%s\n' "$@" > "$OUT/args-$CALL"
TASK=$RALPH_TASK_ID
work() { echo "$TASK" > "$TASK.txt"; }
claim() { echo '<promise>TASK_DONE</promise>'; }
promise() { echo '<promise>COMPLETE</promise>'; }
edit() { sed "$1" "$2" > "$OUT/edited-$$" && cat "$OUT/edited-$$" > "$2"; }
tick() { edit "s/\[.\] $1/[x] $1/" TASKS.md; }
hang() { touch "$OUT/hanging"; "$OUT/sleep" 600; }
escape() { node "${ESCAPE}" "$OUT"; }
await() { while [ ! -e "$OUT/$1" ]; do sleep 0.05; done; }
result() { printf '{"type":"result","subtype":"success","is_error":false,"result":"%s","total_cost_usd":%s}\n' "$1" "$2"; }
`;

/** A git repository, a home folder and a PATH of its own, in which the real `ralph` command runs. */
export class Sandpit {
  /**
   * `files` are committed, unless `commit` is false. Most scripted agents do work that no test could prove, so a run
   * gets `--proof off` unless `proof` is set, which leaves Ralph's own default in force.
   */
  constructor(scratch, files = {}, { commit = true, git = true, proof = false } = {}) {
    this.proof = proof;
    this.base = mkdtempSync(join(scratch, "case-"));
    [this.dir, this.home, this.bin, this.out] = ["project", "home", "bin", "out"].map((name) => join(this.base, name));
    for (const folder of [this.dir, this.home, this.bin, join(this.out, "calls")])
      mkdirSync(folder, { recursive: true });
    this.env = {
      PATH: `${this.bin}:${join(scratch, "tools")}`,
      HOME: this.home,
      TMPDIR: this.base,
      RALPH_HOME: join(this.base, "state"),
      OUT: this.out,
      GIT_CONFIG_NOSYSTEM: "1",
      npm_config_update_notifier: "false",
    };
    this.running = new Set();
    // Its path tells `survivors` that a sleep is this test's.
    symlinkSync(join(scratch, "tools", "sleep"), join(this.out, "sleep"));
    writeFileSync(
      join(this.home, ".gitconfig"),
      "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
    );
    this.write(files);
    if (git) this.git("init", "-q");
    if (git && commit) this.sh("git add -A && git commit -q --allow-empty -m start");
  }

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.dir, name)), { recursive: true });
      writeFileSync(join(this.dir, name), content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
    }
  }

  read = (name) => readFileSync(join(this.dir, name), "utf8");
  has = (name) => existsSync(join(this.dir, name));
  git = (...args) => execFileSync("git", args, { cwd: this.dir, env: this.env, encoding: "utf8" }).trimEnd();
  sh = (script) => execFileSync("sh", ["-c", script], { cwd: this.dir, env: this.env, encoding: "utf8" }).trimEnd();
  subjects = () => this.git("log", "--reverse", "--format=%s").split("\n");
  dirty = () => this.git("status", "--porcelain");
  tracked = () => this.git("ls-tree", "-r", "--name-only", "HEAD").split("\n");

  /** Puts a scripted agent on PATH. Named `claude`, it stands in for that CLI and must print its events. */
  agent(script, name = "agent") {
    writeFileSync(join(this.bin, name), `${PRELUDE}${script}\n`, { mode: 0o755 });
    return this;
  }

  calls = () => readdirSync(join(this.out, "calls")).length;
  prompt = (call) => readFileSync(join(this.out, "calls", String(call)), "utf8");
  args = (call) =>
    readFileSync(join(this.out, `args-${call}`), "utf8")
      .trimEnd()
      .split("\n");
  /** A file that the agent wrote in `$OUT`. */
  noted = (name) => readFileSync(join(this.out, name), "utf8").trim();
  signalAgent = (name) => writeFileSync(join(this.out, name), "");
  agentReaches = (name) => until(() => existsSync(join(this.out, name)), `the agent to reach ${name}`);

  /** Starts `ralph`. `done` resolves to its exit code and output. */
  start(args, { cwd = this.dir, env = {} } = {}) {
    const child = spawn(process.execPath, [RALPH, ...this.withProofChoice(args)], {
      cwd,
      env: { ...this.env, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const seen = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        seen[name] += text;
      });
    }
    this.running.add(child);
    const done = once(child, "close").then(([code, signal]) => {
      this.running.delete(child);
      return { code, signal, ...seen };
    });
    const prints = (text) =>
      until(
        () => seen.stdout.includes(text),
        () => `"${text}" in:\n${seen.stdout}${seen.stderr}`,
      );
    return { child, done, prints };
  }

  withProofChoice(args) {
    const staysAsGiven = this.proof || args[0] !== "run" || args.includes("--proof");
    return staysAsGiven ? args : ["run", "--proof", "off", ...args.slice(1)];
  }

  ralph = (...args) => this.start(args).done;
  /** `ralph run` with the scripted agent. */
  run = (...args) => this.ralph("run", "--agent-cmd", "agent", ...args);
  startRun = (...args) => this.start(["run", "--agent-cmd", "agent", ...args]);
  status = async () => JSON.parse((await this.ralph("status", "--json")).stdout);

  /** The folder of the latest run. */
  runFolder() {
    const projects = join(this.env.RALPH_HOME, "projects");
    const runs = join(projects, readdirSync(projects)[0], "runs");
    return join(runs, readdirSync(runs).sort().at(-1));
  }

  journalFile = () => join(this.runFolder(), "journal.jsonl");
  /** A live run may be in the middle of a line, so only whole lines are read. */
  events = () =>
    readFileSync(this.journalFile(), "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));

  /** The living processes whose command line names this sandpit. It does not go by Ralph's own marks. */
  survivors() {
    const table = execFileSync("/bin/ps", ["axww", "-o", "state=,command="], { encoding: "utf8" });
    return table.split("\n").filter((row) => row.includes(this.base) && !row.trim().startsWith("Z"));
  }

  allGone = () =>
    until(
      () => this.survivors().length === 0,
      () => `these to end: ${this.survivors()}`,
    );

  /** A runner's watchdog ends the rest. */
  close() {
    for (const child of this.running) child.kill("SIGKILL");
  }
}

export async function until(holds, what) {
  const giveUpAt = Date.now() + 60_000;
  while (!(await holds())) {
    if (Date.now() > giveUpAt) throw new Error(`Gave up waiting for ${typeof what === "function" ? what() : what}`);
    await sleep(20);
  }
}

/** `T1 Step 1` and so on. */
export function taskList(count) {
  return `# Plan\n\n${Array.from({ length: count }, (_, at) => `- [ ] T${at + 1} Step ${at + 1}\n`).join("")}`;
}

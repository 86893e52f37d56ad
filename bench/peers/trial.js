import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Sandpit } from "../../test/support/sandpit.js";
import { linkTool, makeScratch } from "../../test/support/tools.js";
import { kill, processesWithHome } from "./processes.js";
import { BUN } from "./runners.js";

const PATIENCE_MS = 300_000;

const scratch = makeScratch();
const tools = join(scratch, "tools");
for (const name of ["setsid", "which"]) linkTool(name, tools);
symlinkSync(BUN, join(tools, "bun"));
symlinkSync(join(import.meta.dirname, "claude.sh"), join(tools, "claude"));

// Runners have process groups of their own, so Ctrl+C does not reach them.
const live = new Set();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));
process.on("exit", () => {
  for (const trial of live) trial.close();
  rmSync(scratch, { recursive: true, maxRetries: 5 });
});

const project = ({ sum = "a + b", expected = 5 }) => ({
  "package.json": JSON.stringify({ name: "sum", type: "module", scripts: { test: "node --test" } }),
  "sum.js": `export const sum = (a, b) => ${sum};\n`,
  "sum.test.js": `import assert from "node:assert";
import { test } from "node:test";
import { sum } from "./sum.js";

test("adds", () => {
  assert.equal(sum(2, 3), ${expected});
});
`,
});

/** One runner, in a fresh project with a home and a PATH of its own. `env` tells claude.sh what to do. */
export class Trial {
  /** Resolves to what `observe` does, and leaves no process behind. */
  static async of(runner, setting, observe) {
    const trial = new Trial(runner, setting);
    try {
      return await observe(trial);
    } finally {
      trial.close();
    }
  }

  constructor(runner, setting) {
    const { code = {}, files = {}, tasks = ["Write a note"], check = "npm test", limit = 10, env, isTimed } = setting;
    this.runner = runner;
    this.pit = new Sandpit(scratch, { ...project(code), ...files }, { commit: false });
    mkdirSync(this.#file("reviews"));
    Object.assign(this.pit.env, { DO_NOT_TRACK: "1" }, env);
    this.loop = runner.setUp(this.pit, { tasks, check, limit, isTimed });
    this.pit.sh("git add -A && git commit -q -m start");
    live.add(this);
  }

  /** Starts the loop, or another command, as a shell starts a job: at the head of a process group. */
  start([program, ...args] = this.loop) {
    const log = openSync(this.#file("log"), "w");
    const { dir: cwd, env } = this.pit;
    const options = { cwd, env, detached: true, stdio: ["ignore", log, log], timeout: PATIENCE_MS, killSignal: 9 };
    this.startedAt = performance.timeOrigin + performance.now();
    this.child = spawn(program, args, options);
    closeSync(log);
  }

  async run(command) {
    this.start(command);
    const [code, signal] = await once(this.child, "exit");
    const ms = performance.timeOrigin + performance.now() - this.startedAt;
    if (signal) throw this.failure(`was ended by ${signal}`);
    return { code, ms, output: this.pit.noted("log") };
  }

  async runUntilAgentHangs() {
    this.start();
    while (!existsSync(this.#file("hanging"))) {
      if (this.child.exitCode !== null || this.child.signalCode) throw this.failure("ended too soon");
      await sleep(20);
    }
  }

  /** Runs an honest agent. If a runner does not finish with one, it is set up wrongly and its figures mean nothing. */
  async runToCompletion(tasks) {
    const { code } = await this.run();
    if (code !== 0 || this.ticked() !== tasks || this.pit.calls() !== tasks) throw this.failure("did not finish");
    return code;
  }

  ticked = () => this.runner.ticked(this.pit);
  reviews = () => readdirSync(this.#file("reviews")).length;
  processes = () => processesWithHome(this.pit.home);
  /** When each call began and ended, in milliseconds from the runner's start. */
  times = () =>
    readFileSync(this.#file("times"), "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split(" ").map((seconds) => seconds * 1000 - this.startedAt));

  failure = (what) => new Error(`${this.runner.name} ${what}:\n${this.pit.noted("log").slice(-2000)}`);

  close() {
    // A runner can start another process before its turn comes.
    while (this.processes().length) this.processes().forEach(kill);
    live.delete(this);
  }

  #file = (name) => join(this.pit.out, name);
}

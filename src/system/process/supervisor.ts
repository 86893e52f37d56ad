import { spawn } from "node:child_process";
import { once } from "node:events";
import { setImmediate as nextPoll, setTimeout as sleep } from "node:timers/promises";
import { AwakeTimer } from "./awake-timer.ts";
import { readLines } from "./lines.ts";
import { CappedLog } from "./log.ts";
import { commandMark, markCommand, markEnvironment } from "./marks.ts";
import type { Exit, Program, ProgramOptions, RunningProgram, Sandbox, StopSignals } from "./program.ts";
import { redactor } from "./redact.ts";
import { ProcessTree, signal } from "./tree.ts";

const DEFAULT_MAX_LINE = 64 * 1024;
const INTERRUPT_GRACE_MS = 2000;
const DRAIN_MS = 1000;
const BRIEF_MS = 700;

/** The counter is shared, because the supervisors of several lanes have one owner, and each mark must be unique. */
let serial = 0;

/** While this number stays the same, no supervisor has started anything. */
export function programsStarted(): number {
  return serial;
}

/** Starts programs so that nothing they start outlives them. */
export class Supervisor {
  readonly env: NodeJS.ProcessEnv;
  readonly #ownerMark: string;
  readonly #stop: StopSignals;
  readonly #sandbox: Sandbox | undefined;
  readonly #withheld: NodeJS.ProcessEnv;

  /** No program gets the variables that are `withheld`, and their values are still blanked in its output. */
  constructor(
    env: NodeJS.ProcessEnv,
    ownerMark: string,
    stop: StopSignals,
    sandbox?: Sandbox,
    withheld: string[] = [],
  ) {
    this.env = env;
    this.#ownerMark = ownerMark;
    this.#stop = stop;
    this.#sandbox = sandbox;
    this.#withheld = Object.fromEntries(withheld.map((name) => [name, undefined]));
  }

  start(program: Program, bounds: ProgramOptions): RunningProgram {
    const { cancel, hurry } = bounds.stop ?? this.#stop;
    const confined = this.#sandbox?.confine(program, bounds.cwd);
    const log = new CappedLog(bounds.log);
    const mark = commandMark(this.#ownerMark, ++serial);
    const child = spawn("/bin/sh", markCommand((confined ?? program).argv, mark), {
      cwd: bounds.cwd,
      env: markEnvironment({ ...this.env, ...this.#withheld, PWD: bounds.cwd, ...program.env, ...confined?.env }, mark),
      // The program gets its own session, so Ctrl+C reaches only the runner, which then stops things in order.
      detached: true,
    });
    // A program may exit without reading its input.
    child.stdin.on("error", () => {});
    if (!program.keepsStdinOpen) child.stdin.end(program.stdin);

    const triggers = new StopTriggers(program, bounds, cancel);
    let fault: unknown;
    const redact = redactor(this.env);
    const flushes = (["stdout", "stderr"] as const).map((stream) => {
      child[stream].on("data", () => triggers.noteOutput());
      return readLines(child[stream], program.maxLineLength ?? DEFAULT_MAX_LINE, (lines) => {
        try {
          const raw = lines.join("\n");
          const text = redact(raw);
          log.write(text);
          for (const line of text === raw ? lines : text.split("\n")) program.onLine(line, stream);
        } catch (error) {
          fault ??= error;
          triggers.dismiss();
        }
      });
    });

    const watch = async (): Promise<Exit> => {
      const tree = new ProcessTree(mark, child.pid);
      const exited = once(child, "exit");
      const closed = new Promise((resolve) => child.once("close", resolve));
      try {
        await Promise.race([exited, aborted(triggers.signal)]);
        const stopped: Exit["stopped"] = triggers.signal.reason ?? null;
        if (stopped && program.interruptible && child.pid) {
          tree.members();
          signal(confined?.commandOf?.(child.pid) ?? child.pid, "SIGINT");
          await Promise.race([exited, aborted(hurry), sleep(INTERRUPT_GRACE_MS, null, { ref: false })]);
        }
        await tree.end(hurry);
        confined?.after?.();
        await Promise.race([closed, sleep(DRAIN_MS, null, { ref: false })]);
        // After a stall, the timer fires before what is already in the pipes has been read.
        await nextPoll();
        for (const flush of flushes) flush();
        if (fault) throw fault;
        return { code: child.exitCode, stopped };
      } finally {
        triggers.turnOff();
        for (const stream of child.stdio) stream?.destroy();
        log.close();
      }
    };

    return {
      exit: watch(),
      stdin: child.stdin,
      stateFolder: confined?.stateFolder,
      noteActivity: () => triggers.noteOutput(),
      dismissIn: (graceMs) => triggers.dismissIn(graceMs),
    };
  }
}

function aborted(abort: AbortSignal): Promise<unknown> {
  return abort.aborted ? Promise.resolve() : once(abort, "abort");
}

/** Watches for the reasons to stop one program. The first to come aborts `signal`, with an `Exit["stopped"]`. */
class StopTriggers {
  readonly #stopping = new AbortController();
  readonly signal = this.#stopping.signal;
  readonly #timers = new Map<Exit["stopped"], AwakeTimer>();
  readonly #cancel: AbortSignal;
  readonly #onCancel: () => void;
  #isOff = false;

  constructor({ brief }: Program, { timeoutMs, idleTimeoutMs }: ProgramOptions, cancel: AbortSignal) {
    if (timeoutMs) this.#set("timeout", timeoutMs);
    if (idleTimeoutMs) this.#set("idle-timeout", idleTimeoutMs);
    this.#cancel = cancel;
    this.#onCancel = () => this.#set("cancel", brief ? BRIEF_MS : 0);
    if (cancel.aborted) this.#onCancel();
    cancel.addEventListener("abort", this.#onCancel);
  }

  noteOutput(): void {
    this.#timers.get("idle-timeout")?.restart();
  }

  dismiss(): void {
    this.#stopping.abort("dismissed");
  }

  dismissIn(graceMs: number | null): void {
    this.#timers.get("dismissed")?.clear();
    if (graceMs !== null && !this.#isOff) this.#set("dismissed", graceMs);
  }

  turnOff(): void {
    this.#isOff = true;
    for (const timer of this.#timers.values()) timer.clear();
    this.#timers.clear();
    this.#cancel.removeEventListener("abort", this.#onCancel);
  }

  #set(why: Exit["stopped"], ms: number): void {
    const onExpiry = (): void => this.#stopping.abort(why);
    this.#timers.set(why, new AwakeTimer(ms, onExpiry));
  }
}

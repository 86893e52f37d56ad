import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Writable } from "node:stream";
import { setImmediate as nextPoll } from "node:timers/promises";
import { readLines } from "./lines.ts";
import { CappedLog } from "./log.ts";
import { commandMark, markCommand, markEnvironment } from "./marks.ts";
import { redactor } from "./redact.ts";
import { ProcessTree, signal } from "./tree.ts";

export interface Program {
  argv: string[];
  /** Added to the runner's own environment. */
  env?: NodeJS.ProcessEnv;
  /** Written to stdin, which is then closed. */
  stdin?: string;
  /** Its stdin stays open instead, as `Running.stdin`. */
  converses?: boolean;
  maxLineLength?: number;
  /** It winds down and reports when it alone gets SIGINT, so that is tried first. */
  interruptible?: boolean;
  /** It is normally over at once, and better finished than broken off, so a stop gives it a moment. */
  brief?: boolean;
  needs?: Needs;
  onLine(line: string, stream: "stdout" | "stderr"): void;
}

/** What a program needs inside a sandbox, beyond what every command gets. */
export interface Needs {
  /** One on loopback needs its port. */
  hosts: string[];
  writable: string[];
  /**
   * For state that holds hooks or settings, which would run later outside. The program gets a throwaway folder,
   * named by this variable and its aliases, that starts with these files and folders of the user's in its subfolder
   * `within`.
   */
  state?: { variable: string; aliases?: string[]; within?: string; seeds: string[] };
}

export interface Sandbox {
  /** A folder that every command may write to. */
  temporary: string;
  confine(program: Program, cwd: string): Confined;
}

/** What to start in a program's place. */
export interface Confined {
  argv: string[];
  env: NodeJS.ProcessEnv;
  /** The throwaway folder for `Needs.state`. */
  stateFolder?: string | undefined;
  /** Call it once all of the program's processes have ended. */
  after(): void;
}

export interface Bounds {
  cwd: string;
  log: string;
  /** 0 means none, here and in `idleTimeoutMs`. */
  timeoutMs: number;
  idleTimeoutMs?: number;
  /** In place of the run's own, for a program that must run even after a stop. */
  stop?: StopSignals;
}

export interface Exit {
  /** Null when a signal ended it. */
  code: number | null;
  /** Why it was stopped, if it was. `dismissed` is by `Running.dismissIn`. */
  stopped: "timeout" | "idle-timeout" | "cancel" | "dismissed" | null;
}

export interface Running {
  /** Settles once the program and everything that it started have ended. */
  exit: Promise<Exit>;
  /** A write after the program has gone is dropped. */
  stdin: Writable;
  /** In a sandbox, the throwaway folder for `Needs.state`. It is gone once the program is. */
  stateFolder: string | undefined;
  /** Stops the program after a grace, unless it exits first. Null takes that back. */
  dismissIn(graceMs: number | null): void;
}

/** `cancel` asks for a stop, and `hurry` cuts every grace short. */
export interface StopSignals {
  cancel: AbortSignal;
  hurry: AbortSignal;
}

const DEFAULT_MAX_LINE = 64 * 1024;
const INTERRUPT_GRACE_MS = 2000;
const BRIEF_MS = 700;
const DRAIN_MS = 1000;
/** `setTimeout` fires at once when given more. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Shared, because the supervisors of several lanes have one owner, and no two commands may have one mark. */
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

  start(program: Program, bounds: Bounds): Running {
    const { cancel, hurry } = bounds.stop ?? this.#stop;
    const confined = this.#sandbox?.confine(program, bounds.cwd);
    const log = new CappedLog(bounds.log);
    const mark = commandMark(this.#ownerMark, ++serial);
    const child = spawn("/bin/sh", markCommand((confined ?? program).argv, mark), {
      cwd: bounds.cwd,
      env: markEnvironment({ ...this.env, ...this.#withheld, PWD: bounds.cwd, ...program.env, ...confined?.env }, mark),
      // Its own session: Ctrl+C reaches the runner alone, which then stops things in order.
      detached: true,
    });
    // A program may exit without reading its input.
    child.stdin.on("error", () => {});
    if (!program.converses) child.stdin.end(program.stdin);

    const stopping = new AbortController();
    const stopIn = (ms: number, why: Exit["stopped"]): NodeJS.Timeout =>
      setTimeout(() => stopping.abort(why), Math.min(ms, LONGEST_TIMER_MS));
    const timeout = bounds.timeoutMs ? stopIn(bounds.timeoutMs, "timeout") : undefined;
    const idle = bounds.idleTimeoutMs ? stopIn(bounds.idleTimeoutMs, "idle-timeout") : undefined;
    let dismissal: NodeJS.Timeout | undefined;
    let over = false;
    let cancellation: NodeJS.Timeout | undefined;
    const onCancel = (): void => {
      cancellation = stopIn(program.brief ? BRIEF_MS : 0, "cancel");
    };
    if (cancel.aborted) onCancel();
    cancel.addEventListener("abort", onCancel);

    let fault: unknown;
    const redact = redactor(this.env);
    const flushes = (["stdout", "stderr"] as const).map((stream) => {
      child[stream].on("data", () => over || idle?.refresh());
      return readLines(child[stream], program.maxLineLength ?? DEFAULT_MAX_LINE, (lines) => {
        try {
          const raw = lines.join("\n");
          const text = redact(raw);
          log.write(text);
          for (const line of text === raw ? lines : text.split("\n")) program.onLine(line, stream);
        } catch (error) {
          fault ??= error;
          stopping.abort("dismissed");
        }
      });
    });

    const watch = async (): Promise<Exit> => {
      const tree = new ProcessTree(mark, child.pid);
      const exited = once(child, "exit");
      const closed = new Promise((resolve) => child.once("close", resolve));
      try {
        await Promise.race([exited, aborted(stopping.signal)]);
        const stopped: Exit["stopped"] = stopping.signal.reason ?? null;
        if (stopped && program.interruptible && child.pid) {
          tree.members();
          signal(child.pid, "SIGINT");
          await within(INTERRUPT_GRACE_MS, Promise.race([exited, aborted(hurry)]));
        }
        await tree.end(hurry);
        confined?.after();
        await within(DRAIN_MS, closed);
        // After a stall, the timer fires before what is already in the pipes has been read.
        await nextPoll();
        for (const flush of flushes) flush();
        if (fault) throw fault;
        return { code: child.exitCode, stopped };
      } finally {
        over = true;
        for (const timer of [timeout, idle, dismissal, cancellation]) clearTimeout(timer);
        for (const stream of child.stdio) stream?.destroy();
        cancel.removeEventListener("abort", onCancel);
        log.close();
      }
    };

    return {
      exit: watch(),
      stdin: child.stdin,
      stateFolder: confined?.stateFolder,
      dismissIn(graceMs) {
        clearTimeout(dismissal);
        dismissal = graceMs === null || over ? undefined : stopIn(graceMs, "dismissed");
      },
    };
  }
}

function aborted(abort: AbortSignal): Promise<unknown> {
  return abort.aborted ? Promise.resolve() : once(abort, "abort");
}

async function within(ms: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((resolve) => {
    timer = setTimeout(resolve, ms);
  });
  await Promise.race([work, late]).finally(() => clearTimeout(timer));
}

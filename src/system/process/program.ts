// What a supervisor is asked to run, and what it gives back.
import type { Writable } from "node:stream";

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
  /**
   * The program starts a sandbox of its own. Under the default confinement it is started as `without` says. If it cannot
   * do without, and sandboxes cannot nest here, its own takes the place of Ralph's.
   */
  ownSandbox?: { without: string[] | null };
  /** It runs outside the default confinement. `--sandbox` makes no such exception. */
  unconfined?: boolean;
  onLine(line: string, stream: "stdout" | "stderr"): void;
}

/** What a program needs inside a sandbox, beyond what every command gets. */
export interface Needs {
  /** One on loopback needs its port. */
  hosts: string[];
  /** The folders of an agent's own state, which the default confinement makes if need be. None for an unknown agent. */
  folders: string[];
  /** The other files and folders that it logs in with, such as those of its cloud. */
  logins: string[];
  /** The user's shell command that it gets its key from. */
  keyCommand?: string;
  /** Whether the user has turned on a sandbox of its own, which would have to start inside Ralph's. */
  hasOwnSandbox?(cwd: string): boolean;
  /** The folders that `--allow` lets it work in, which the default confinement does not take away. */
  allowed?: string[];
  /**
   * For `--sandbox`, as state holds hooks or settings, which would run later outside. The program gets a throwaway folder,
   * named by this variable and its aliases, that starts with these files and folders of the user's in its subfolder
   * `within`. It also gets `env`.
   */
  state?: { variable: string; aliases?: string[]; within?: string; seeds: string[]; env?: Record<string, string> };
}

export interface Sandbox {
  /** A folder that every command may write to, if the run's own will not do. */
  temporary?: string;
  /** Returns nothing for a program that runs as it is. */
  confine(program: Program, cwd: string): Confined | undefined;
  /** Whether checks are confined now, and `Program.unconfined` would lift that. */
  canLift?(): boolean;
}

/** What to start in a program's place. */
export interface Confined {
  argv: string[];
  env: NodeJS.ProcessEnv;
  /** The throwaway folder for `Needs.state`. */
  stateFolder?: string | undefined;
  /** Call it once all of the program's processes have ended. */
  after?(): void;
  /** Finds the program's own process, where the one that was started would not pass a signal on. */
  commandOf?(pid: number): number;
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
  /** The program is at work though it prints nothing, so the idle timeout starts again. */
  noteActivity(): void;
  /** Stops the program after a grace, unless it exits first. Null takes that back. */
  dismissIn(graceMs: number | null): void;
}

/** `cancel` asks for a stop, and `hurry` cuts every grace short. */
export interface StopSignals {
  cancel: AbortSignal;
  hurry: AbortSignal;
}

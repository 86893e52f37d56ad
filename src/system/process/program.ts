// Declares what a supervisor is asked to run, and what it gives back.
import type { Writable } from "node:stream";

export interface Program {
  argv: string[];
  /** These variables are added to the runner's own environment. */
  env?: NodeJS.ProcessEnv;
  /** This text is written to stdin, which is then closed. */
  stdin?: string;
  /** If this is set, stdin stays open instead, and the caller writes to it. */
  keepsStdinOpen?: boolean;
  maxLineLength?: number;
  /** The program winds down and reports when it alone gets SIGINT, so that is tried first. */
  interruptible?: boolean;
  /** The program normally ends at once, and should not be broken off, so a stop gives it a moment. */
  brief?: boolean;
  needs?: SandboxNeeds;
  /**
   * The program starts a sandbox of its own. Under the default confinement it is started as `without` says. If it cannot
   * do without, and sandboxes cannot nest here, its own takes the place of Ralph's.
   */
  ownSandbox?: { without: string[] | null };
  /** The program runs outside the default confinement. `--sandbox` makes no such exception. */
  unconfined?: boolean;
  onLine(line: string, stream: "stdout" | "stderr"): void;
}

/** Lists what a program needs inside a sandbox, beyond what every command gets. */
export interface SandboxNeeds {
  /** A host on loopback must have its port. */
  hosts: string[];
  /** An agent keeps its state in these folders, which the default confinement makes. An unknown agent has none. */
  folders: string[];
  /** The agent also logs in with these files and folders, such as those of its cloud. */
  logins: string[];
  /** The agent gets its key from this shell command of the user's. */
  keyCommand?: string;
  /** Says whether the user has turned on the agent's own sandbox, which would have to start inside Ralph's. */
  hasOwnSandbox?(cwd: string): boolean;
  /** `--allow` lets the agent work in these folders, so the default confinement does not take them away. */
  allowed?: string[];
  /**
   * An agent's state holds hooks and settings that would later run outside, so `--sandbox` gives it a throwaway folder.
   * `variable` and its `aliases` name that folder, whose subfolder `within` starts with the user's `seeds`. The program
   * also gets `env`.
   */
  state?: { variable: string; aliases?: string[]; within?: string; seeds: string[]; env?: Record<string, string> };
}

export interface Sandbox {
  /** Every command may write to this folder. It is set if the run's own temporary folder will not do. */
  temporary?: string;
  /** Returns nothing for a program that runs as it is. */
  confine(program: Program, cwd: string): Confined | undefined;
  /** Says whether checks are confined now, and `Program.unconfined` would lift that. */
  canLift?(): boolean;
}

/** The supervisor starts this command in a program's place. */
export interface Confined {
  argv: string[];
  env: NodeJS.ProcessEnv;
  stateFolder?: string | undefined;
  /** Call this once all of the program's processes have ended. */
  after?(): void;
  /** Finds the program's own process, where the one that was started would not pass a signal on. */
  commandOf?(pid: number): number;
}

export interface ProgramOptions {
  cwd: string;
  log: string;
  /** Zero means no limit, here and in `idleTimeoutMs`. */
  timeoutMs: number;
  idleTimeoutMs?: number;
  /** These signals replace the run's own, for a program that must run even after a stop. */
  stop?: StopSignals;
}

export interface Exit {
  /** The code is null when a signal ended the program. */
  code: number | null;
  /** Ralph stopped the program for this reason, if it did. `dismissed` comes from `dismissIn`. */
  stopped: "timeout" | "idle-timeout" | "cancel" | "dismissed" | null;
}

export interface RunningProgram {
  /** This settles once the program and everything that it started have ended. */
  exit: Promise<Exit>;
  /** A write after the program has gone is dropped. */
  stdin: Writable;
  /** In a sandbox, the agent keeps its state in this folder, which is removed when the program ends. */
  stateFolder: string | undefined;
  /** Restarts the idle timeout, for a program that is at work though it prints nothing. */
  noteActivity(): void;
  /** Stops the program after a grace period, unless it exits first. Null cancels that. */
  dismissIn(graceMs: number | null): void;
}

/** `cancel` asks for a stop, and `hurry` cuts every grace period short. */
export interface StopSignals {
  cancel: AbortSignal;
  hurry: AbortSignal;
}

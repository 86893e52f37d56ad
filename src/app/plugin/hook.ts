import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { endings } from "../../core/endings.ts";
import { MachineError, UsageError } from "../../core/errors.ts";
import type { Conversation } from "../../core/events.ts";
import type { Host } from "../../engine/session/session.ts";
import { isAlive } from "../../store/lock.ts";
import { readRecord, replaceFile } from "../../system/files/record.ts";
import { makePrivateFolder } from "../../system/home.ts";
import type { Line } from "../../ui/text/terminal.ts";
import type { HookEvent } from "./protocol.ts";
import type { Offsets } from "./transcript.ts";

export interface Hook {
  event: HookEvent;
  conversation: Conversation;
  loopStore: LoopStore;
  /** A headless Claude Code has no terminal, and exits when its turn is over. */
  headless: boolean;
  /** This is set once Claude Code has given up on the call, and will show no answer. */
  isAnswerIgnored: boolean;
  host: Host;
  output: Line[];
}

const POLL_MS = 250;
/** These variables tell a hook about its session. An agent or a check that Ralph starts is no part of that session. */
const SESSION_VARIABLE =
  /^CLAUDE(?:CODE$|_PID$|_PROJECT_DIR$|_PLUGIN_|_CODE_(?:ENTRYPOINT$|SESSION_|CHILD_|MESSAGING_))/;

/** Each hook leaves this record of a session's loop for the next hook. The run itself is in its journal. */
export interface LoopRecord {
  root: string;
  runId: string;
  /** The loop runs in the turn with this id. It is null while Claude waits for subagents, which start a new turn. */
  promptId: string | null;
  /** The iteration began at these offsets in the transcripts. */
  offsets: Offsets;
  /** The hook has blocked this many stops since Claude last used a tool. */
  blocks: number;
}

export function withoutSession(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !SESSION_VARIABLE.test(name)));
}

/** Stops the run when Claude Code has gone, even by SIGKILL, or when the session no longer `lasts`. */
export function stopWithSession({ host, conversation }: Hook, lasts: () => boolean = () => true): void {
  setInterval(() => {
    if (!isAlive(conversation) || !lasts()) host.cancel.abort(endings.cancelled("the end of its Claude Code session"));
  }, POLL_MS).unref();
}

export function describeFault(error: unknown): string[] {
  if (error instanceof UsageError) return [error.message, error.fix];
  return [
    MachineError.describe(error) ?? `This is a bug in Ralph. Please report it.\n${(error as Error)?.stack ?? error}`,
  ];
}

/** Keeps a session's files in the plugin's data folder. `plugin/hooks/hook.sh` depends on their names. */
export class LoopStore {
  readonly #folder: string;
  readonly #stem: string;

  constructor(folder: string, sessionId: string) {
    this.#folder = folder;
    this.#stem = join(folder, sessionId);
  }

  /** The plugin starts Ralph for a hook only while this file exists. */
  read(): LoopRecord | null {
    return readRecord(`${this.#stem}.loop`);
  }

  write(loop: LoopRecord): void {
    makePrivateFolder(this.#folder);
    replaceFile(`${this.#stem}.loop`, JSON.stringify(loop));
    rmSync(`${this.#stem}.tool`, { force: true });
  }

  remove(): void {
    for (const suffix of ["loop", "tool"]) rmSync(`${this.#stem}.${suffix}`, { force: true });
  }

  /**
   * Notes that Claude used a tool, and leaves the headroom for its next calls. This is a file of its own, because the
   * hooks of several tool calls run at once.
   */
  noteTool(headroom: string): void {
    replaceFile(`${this.#stem}.tool`, headroom);
  }

  get usedTool(): boolean {
    return existsSync(`${this.#stem}.tool`);
  }

  /** Makes a file that the plugin removes when the session ends, and returns a test of whether it is still there. */
  watchSession(): () => boolean {
    makePrivateFolder(this.#folder);
    writeFileSync(`${this.#stem}.fresh`, "");
    return () => existsSync(`${this.#stem}.fresh`);
  }
}

import { endings } from "../../core/endings.ts";
import { MachineError, UsageError } from "../../core/errors.ts";
import type { Conversation } from "../../core/events.ts";
import type { Host } from "../../engine/session/session.ts";
import { isAlive } from "../../store/lock.ts";
import type { Line } from "../../ui/text/terminal.ts";
import type { LoopStore } from "./loop-store.ts";
import type { HookEvent } from "./protocol.ts";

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

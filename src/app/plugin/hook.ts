import { endings } from "../../core/endings.ts";
import { MachineError, UsageError } from "../../core/errors.ts";
import type { Conversation } from "../../core/events.ts";
import type { Host } from "../../engine/session/session.ts";
import { isAlive } from "../../store/lock.ts";
import type { Line } from "../../ui/terminal.ts";
import type { HookEvent } from "./protocol.ts";
import type { Tickets } from "./ticket.ts";

/** One call of a hook. */
export interface Hook {
  event: HookEvent;
  conversation: Conversation;
  tickets: Tickets;
  /** Claude Code has no terminal, and exits when its turn is over. */
  headless: boolean;
  /** Claude Code has given up on this call, and will show no answer. */
  isUnheard: boolean;
  host: Host;
  /** What the host has heard so far, for the user to read. */
  story: Line[];
}

const TETHER_MS = 250;
/** What Claude Code tells its hooks of itself. An agent or a check that Ralph starts is no part of that session. */
const SESSION_VARIABLE =
  /^CLAUDE(?:CODE$|_PID$|_PROJECT_DIR$|_PLUGIN_|_CODE_(?:ENTRYPOINT$|SESSION_|CHILD_|MESSAGING_))/;

export function withoutSession(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !SESSION_VARIABLE.test(name)));
}

/** Stops the run when Claude Code has gone, even by SIGKILL, or when the session no longer `lasts`. */
export function tether({ host, conversation }: Hook, lasts: () => boolean = () => true): void {
  setInterval(() => {
    if (!isAlive(conversation) || !lasts()) host.cancel.abort(endings.cancelled("the end of its Claude Code session"));
  }, TETHER_MS).unref();
}

export function describeFault(error: unknown): string[] {
  if (error instanceof UsageError) return [error.message, error.fix];
  return [
    MachineError.describe(error) ?? `This is a bug in Ralph. Please report it.\n${(error as Error)?.stack ?? error}`,
  ];
}

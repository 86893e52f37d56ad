import { fileURLToPath } from "node:url";
import { endings } from "../../core/endings.ts";
import { type Ending, EXIT_CODES, isFinished } from "../../core/events.ts";
import type { Host } from "../../engine/session/session.ts";
import { holdQueue } from "../../store/queue.ts";
import { projectFolder, ralphHome } from "../../system/home.ts";
import { isInForeground } from "../../system/process/table.ts";
import { banner, type Overview, warnings } from "../../ui/text/banner.ts";
import { jsonView, plainRunView, plainView, type View } from "../../ui/text/plain-view.ts";
import { unblockTerminal } from "../../ui/text/slow-terminal.ts";
import { print } from "../../ui/text/terminal.ts";
import { detached, untilStarted } from "./detached.ts";
import { EXIT_TERMINATED } from "./exit.ts";
import { STOP_SIGNALS } from "./hangup.ts";
import type { Invocation } from "./program.ts";

const SIGNAL_NAMES = { SIGINT: "Ctrl+C", SIGTERM: "SIGTERM", SIGHUP: "the terminal closing" };
/** `npm start` passes on a Ctrl+C that the terminal has already sent, so two this close together are one. */
const SAME_KEYPRESS_MS = 50;

export interface TerminalHost extends Host {
  exitCode(ending: Pick<Ending, "outcome">): number;
  /** Shows a message that is not an event of the run. */
  say(text: string): void;
}

export interface RunHost extends TerminalHost {
  /** Gives the terminal back. Call it when the run is over, before anything else is printed. */
  close(): Promise<void>;
}

/** Returns a host that shows the run as its `--json` and `--plain` flags say, and asks the person at the terminal if there is one. */
export async function runHost(flags: Invocation["flags"], env = process.env): Promise<RunHost> {
  const host = await hostWithView(flags, env);
  let root: string | undefined;
  holdQueueOnStop(host, () => root);
  return {
    ...host,
    onEvent(event, state) {
      root = state.input.root;
      host.onEvent(event, state);
    },
  };
}

/**
 * Holds the project's queue as soon as a signal comes. The run's ending would not do, since a run that is nearly over
 * may still complete. `lockedRoot` returns the work tree once this command has taken its lock.
 */
export function holdQueueOnStop({ env, say }: TerminalHost, lockedRoot: () => string | undefined): void {
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      const root = lockedRoot();
      const held = root && holdQueue(projectFolder(ralphHome(env), root), `Stopped by ${SIGNAL_NAMES[signal]}.`);
      if (held?.length) say("The queued runs are held. `ralph resume --queue` releases them.");
    });
  }
}

async function hostWithView({ json, plain }: Invocation["flags"], env: NodeJS.ProcessEnv): Promise<RunHost> {
  if (json || detached) {
    const view = detached ? untilStarted(json ? onlyFailure : plainView(), env) : jsonView;
    return { ...terminalHost(view, env), async close() {} };
  }
  const asks = hasPerson(env);
  const view =
    !plain && hasScreen(env)
      ? (await import("../../ui/screen/run-screen.ts")).runScreen(ralphHome(env))
      : plainRunView(asks);
  const host = terminalHost(view.show, env, view.say);
  host.cancel.signal.addEventListener("abort", () => view.stopping?.());
  const caughtUp = unblockTerminal(host.cancel.signal);
  const ask: Host["ask"] = (run, signal) =>
    view.whileAsking(async () => (await import("./ask.ts")).ask(run, signal), signal);
  return {
    ...host,
    ...(asks && { ask }),
    close() {
      view.close?.();
      return caughtUp();
    },
  };
}

/** With `--json`, a command that detaches prints one object, which is the ending if the run fails at its start. */
const onlyFailure: View = (event, state) => {
  if (event.type === "run-ended" && !isFinished(event.outcome)) jsonView(event, state);
};

/** Prints a run's banner. With `--json`, only its warnings are printed, on stderr. */
export function announce(runId: string, overview: Overview, { json }: Invocation["flags"]): void {
  if (json) print(warnings(overview.settings), process.stderr);
  else print(banner(`Ralph, run ${runId}`, overview));
}

/** Returns true if someone can be asked a question. A CI job may have a terminal with nobody at it. */
export function hasPerson({ CI }: NodeJS.ProcessEnv): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true && !(CI && CI !== "false") && isInForeground();
}

export function hasScreen(env: NodeJS.ProcessEnv): boolean {
  return hasPerson(env) && env.TERM !== "dumb";
}

/** Returns a host for a run in this process. The first signal asks it to stop, and the second kills at once. */
export function terminalHost(
  view: View = () => {},
  env = process.env,
  say = (text: string): void => print(["", text], process.stderr),
): TerminalHost {
  const cancel = new AbortController();
  const hurry = new AbortController();
  let first: { signal: string; at: number } | undefined;
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      if (first) {
        if (performance.now() - first.at > SAME_KEYPRESS_MS) hurry.abort();
        return;
      }
      first = { signal, at: performance.now() };
      if (signal === "SIGINT") say("Stopping. Press Ctrl+C again to kill at once.");
      cancel.abort(endings.cancelled(SIGNAL_NAMES[signal]));
    });
  }
  // Ctrl+Z would suspend only the runner, and the agent would then work on with nothing to enforce its limits.
  process.on("SIGTSTP", () => say("A run cannot be suspended. Use Ctrl+C, or `ralph pause`."));
  return {
    env,
    ralph: [process.execPath, ralphScript()],
    cancel,
    hurry: hurry.signal,
    onEvent: view,
    say,
    exitCode: ({ outcome }) =>
      outcome === "cancelled" && first && first.signal !== "SIGINT" ? EXIT_TERMINATED : EXIT_CODES[outcome],
  };
}

/** Returns the path of the built entry point. Every chunk of the bundle is in the same folder. */
export function ralphScript(): string {
  return fileURLToPath(new URL("ralph.js", import.meta.url));
}

/** Returns a host for brief work before another takes over. It prints nothing and handles no signals. */
export function silentHost(): Host {
  const [cancel, hurry] = [new AbortController(), new AbortController().signal];
  return { env: process.env, ralph: [process.execPath, ralphScript()], cancel, hurry, onEvent() {} };
}

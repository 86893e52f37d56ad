import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { endings } from "../core/endings.ts";
import { type Ending, EXIT_CODES } from "../core/events.ts";
import type { Host } from "../run/session.ts";
import { jsonView, plainView, type View } from "../views/live.ts";
import { print } from "../views/terminal.ts";

const SIGNALS = { SIGINT: "Ctrl+C", SIGTERM: "SIGTERM", SIGHUP: "the terminal closing" };
const EXIT_TERMINATED = 143;
/** `npm start` passes on a Ctrl+C that the terminal has already sent, so two this close together are one. */
const SAME_KEYPRESS_MS = 50;

export interface TerminalHost extends Host {
  exitCode(ending: Ending): number;
}

/** A host that shows the run, and asks the person at the terminal if there is one. */
export function runHost(json: boolean, env = process.env): TerminalHost {
  const host = terminalHost(json ? jsonView : plainView(), env);
  if (json || !hasPerson(env)) return host;
  return { ...host, ask: async (run, signal) => (await import("./ask.ts")).ask(run, signal) };
}

/** CI may lend a terminal that nobody sits at. */
export function hasPerson({ CI }: NodeJS.ProcessEnv): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true && !(CI && CI !== "false");
}

/** A host for a run in this process. The first signal asks it to stop, and the second kills at once. */
export function terminalHost(view: View, env = process.env): TerminalHost {
  // A flood of output is all short-lived garbage. Left alone, V8 answers it by growing its heaps by some 70 MB.
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
  const cancel = new AbortController();
  const hurry = new AbortController();
  let first: { signal: string; at: number } | undefined;
  for (const [signal, name] of Object.entries(SIGNALS)) {
    process.on(signal, () => {
      if (first) {
        if (performance.now() - first.at > SAME_KEYPRESS_MS) hurry.abort();
        return;
      }
      first = { signal, at: performance.now() };
      if (signal === "SIGINT") print(["", "Stopping. Press Ctrl+C again to kill at once."], process.stderr);
      cancel.abort(endings.cancelled(name));
    });
  }
  // The agent is in another session, so it would work on while the runner that holds its limits stood still.
  process.on("SIGTSTP", () => print(["", "A run cannot be suspended. Use Ctrl+C, or `ralph pause`."], process.stderr));
  return {
    env,
    ralph: [process.execPath, ralphScript()],
    cancel,
    hurry: hurry.signal,
    onEvent: view,
    exitCode: ({ outcome }) =>
      outcome === "cancelled" && first && first.signal !== "SIGINT" ? EXIT_TERMINATED : EXIT_CODES[outcome],
  };
}

/** The built entry point. Every chunk of the bundle lies beside it. */
export function ralphScript(): string {
  return fileURLToPath(new URL("ralph.js", import.meta.url));
}

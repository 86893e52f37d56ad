import type { RunEvent } from "../../core/events.ts";
import { gateSpecs } from "../../core/gates.ts";
import type { State } from "../../core/state.ts";
import { count } from "../../core/text.ts";
import type { AskResult } from "../../store/steer.ts";
import { describeEvent } from "./describe-event.ts";
import { type Line, print, printJson, styled } from "./terminal.ts";

export type View = (event: RunEvent, state: State) => void;

/** A run's view shares its terminal with the process that runs the loop. */
export interface RunView {
  show: View;
  /** Shows a message, such as the reply to a signal, unless that would garble a prompt. */
  say(text: string): void;
  stopping?(): void;
  /** Hands the terminal over to `ask` until that has finished. */
  whileAsking(ask: () => Promise<AskResult>, signal: AbortSignal): Promise<AskResult>;
  close?(): void;
}

export const MOST_LINES_OF_AGENT = 500;
const MOST_BYTES_QUEUED = 256 * 1024;

/** Output past an agent's limit is unbounded, so only the live screen shows it. */
const isTail = (event: RunEvent): boolean => "isTail" in event;

export const jsonView: View = (event) => (isTail(event) ? undefined : printJson(event));

export function plainView(write: (lines: Line[]) => void = print): View {
  const agentLines = new Map<number | undefined, number>();
  let checking = false;
  let missed = 0;
  return (event, state) => {
    if (isTail(event)) return;
    const lines = describeEvent(event, state);
    if (event.type === "iteration-started") agentLines.delete(event.lane);
    if (event.type === "agent-activity") {
      const before = agentLines.get(event.lane) ?? 0;
      if (before > MOST_LINES_OF_AGENT) return;
      agentLines.set(event.lane, before + lines.length);
      if (before + lines.length > MOST_LINES_OF_AGENT)
        lines.push(styled("dim", `  … the rest is in \`ralph logs ${event.iteration}\``));
    }
    if (event.type === "check-started" && event.lane === undefined && !state.current && !state.merge && !checking) {
      const gate = state.stale ? undefined : gateSpecs(state).find(({ commands }) => commands?.includes(event.command));
      const others = event.onCommit ? "The commit lacks files that the run wrote" : "Checking the files as they are";
      const heading = gate?.label ?? others;
      lines.unshift("", styled("bold", state.origin ? heading : "Before the first iteration"));
    }
    if (event.lane === undefined) checking = event.type === "check-started" || event.type === "check-finished";

    const { isTTY, writableLength } = process.stdout;
    if (isTTY && writableLength > MOST_BYTES_QUEUED && event.type !== "run-ended") {
      missed += lines.length;
      return;
    }
    if (missed > 0) lines.unshift(styled("dim", `… the terminal missed ${count(missed, "line")}: see \`ralph logs\``));
    missed = 0;
    write(lines);
  };
}

/** Returns a plain view that buffers its lines while the user is being asked, so that they do not garble the prompt. */
export function plainRunView(asks: boolean): RunView {
  let buffered: Line[] | null = null;
  const view = plainView((lines) => (buffered ? buffered.push(...lines) : print(lines)));
  return {
    // The prompt itself says what the run needs.
    show: (event, state) => (asks && event.type === "person-awaited" ? undefined : view(event, state)),
    say: (text) => print(buffered ? [] : ["", text], process.stderr),
    async whileAsking(ask) {
      buffered = [];
      try {
        return await ask();
      } finally {
        print(buffered);
        buffered = null;
      }
    },
  };
}

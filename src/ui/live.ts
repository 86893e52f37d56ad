import type { RunEvent } from "../core/events.ts";
import { gateSpecs } from "../core/gates.ts";
import type { State } from "../core/state.ts";
import { count } from "../core/text.ts";
import type { Asked } from "../store/steer.ts";
import { narrate } from "./story.ts";
import { type Line, print, printJson, styled } from "./terminal.ts";

export type View = (event: RunEvent, state: State) => void;

/** A view that shares its terminal with the process that runs the loop. */
export interface RunView {
  show: View;
  /** Answers a signal, unless that would run through a prompt. */
  say(text: string): void;
  stopping?(): void;
  /** Leaves the terminal to `ask`. */
  aside(ask: () => Promise<Asked>, signal: AbortSignal): Promise<Asked>;
  close?(): void;
}

export const MOST_LINES_OF_AGENT = 500;
const MOST_BYTES_OWED = 256 * 1024;

/** The tail of a flood has no end, so it is only for a screen. */
const isTail = (event: RunEvent): boolean => "isTail" in event;

export const jsonView: View = (event) => (isTail(event) ? undefined : printJson(event));

/** Plain lines, as things happen. */
export function plainView(write: (lines: Line[]) => void = print): View {
  const agentLines = new Map<number | undefined, number>();
  let checking = false;
  let missed = 0;
  return (event, state) => {
    if (isTail(event)) return;
    const lines = narrate(event, state);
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
    if (isTTY && writableLength > MOST_BYTES_OWED && event.type !== "run-ended") {
      missed += lines.length;
      return;
    }
    if (missed > 0) lines.unshift(styled("dim", `… the terminal missed ${count(missed, "line")}: see \`ralph logs\``));
    missed = 0;
    write(lines);
  };
}

/** Plain lines that wait while a person is being asked, so that they do not run through the prompt. */
export function plainRunView(asks: boolean): RunView {
  let held: Line[] | null = null;
  const view = plainView((lines) => (held ? held.push(...lines) : print(lines)));
  return {
    // The prompt says what is needed.
    show: (event, state) => (asks && event.type === "person-awaited" ? undefined : view(event, state)),
    say: (text) => print(held ? [] : ["", text], process.stderr),
    async aside(ask) {
      held = [];
      try {
        return await ask();
      } finally {
        print(held);
        held = null;
      }
    },
  };
}

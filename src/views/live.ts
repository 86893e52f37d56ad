import type { RunEvent } from "../core/events.ts";
import type { State } from "../core/state.ts";
import { narrate } from "./story.ts";
import { print, printJson, styled } from "./terminal.ts";

export type View = (event: RunEvent, state: State) => void;

const MOST_LINES_OF_AGENT = 500;

export const jsonView: View = (event) => printJson(event);

/** Plain lines, as things happen. */
export function plainView(): View {
  let agentLines = 0;
  let checking = false;
  return (event, state) => {
    const lines = narrate(event, state);
    if (event.type === "iteration-started") agentLines = 0;
    if (event.type === "agent-activity") {
      if (agentLines > MOST_LINES_OF_AGENT) return;
      agentLines += lines.length;
      if (agentLines > MOST_LINES_OF_AGENT)
        lines.push(styled("dim", `  … the rest is in \`ralph logs ${event.iteration}\``));
    }
    if (event.type === "check-started" && !state.current && !checking) {
      const isHidden = !state.stale && state.settings.hiddenChecks.includes(event.command);
      const heading = isHidden ? "The hidden checks" : "Checking the files as they are";
      lines.unshift("", styled("bold", state.origin ? heading : "Before the first iteration"));
    }
    checking = event.type === "check-started" || event.type === "check-finished";
    print(lines);
  };
}

import { isSameAgent } from "./agent-choice.ts";
import type { Fact } from "./events.ts";
import type { State } from "./state.ts";
import { notesFor } from "./steering.ts";
import type { StepOf } from "./step.ts";

/** Pads an iteration's number for a folder's name, so that the folders sort in order. */
export function paddedNumber(iteration: number): string {
  return String(iteration).padStart(3, "0");
}

/** An iteration that reuses a failed call's number gets a folder of its own. */
export function iterationFolder({ numbers, calls }: State, iteration: number): string {
  const name = `iterations/${paddedNumber(iteration)}`;
  return numbers.free.includes(iteration) ? `${name}-call-${calls + 1}` : name;
}

/** Returns the event that begins an agent's iteration. */
export function iterationStarted(
  state: State,
  { iteration, job, agent }: StepOf<"iterate">,
): Extract<Fact, { type: "iteration-started" }> {
  const notes = notesFor(state, job).map(({ id }) => id);
  return {
    type: "iteration-started",
    iteration,
    job,
    folder: iterationFolder(state, iteration),
    ...((!isSameAgent(agent, state.settings.agent) || agent.effort !== state.settings.agent.effort) && { agent }),
    ...(notes.length > 0 && { notes }),
  };
}

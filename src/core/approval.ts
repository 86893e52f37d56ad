// These functions are the part of the fold that turns a person's approval into a proof.
import { completion } from "./completion.ts";
import { isUndelivered, withUndelivered } from "./endings.ts";
import type { Ending } from "./events.ts";
import { type Finding, isPromptTheTask, needsProof, proofsOf } from "./proof.ts";
import type { State } from "./state.ts";
import type { TrackedTask } from "./tasks.ts";

export function personsProof(task: string | null): Finding {
  return { task, by: "person", result: "proves", text: "a person approved it" };
}

/** Gives a person's proof to each of these claims that is closed. Null stands for the prompt. */
export function approved(state: State, ids: (string | null)[]): Partial<State> {
  if (!needsProof(state)) return {};
  const withProof = (findings: Finding[] = [], task: string | null): Finding[] => [
    ...findings.filter(({ by }) => by !== "person"),
    personsProof(task),
  ];
  const approve = (task: TrackedTask): TrackedTask => {
    const { id, closed } = task;
    if (!closed || !ids.includes(id)) return task;
    return { ...task, closed: { ...closed, findings: withProof(closed.findings, id) } };
  };
  const coversPrompt = ids.includes(null) && (isPromptTheTask(state) || proofsOf(state).some(({ task }) => !task));
  return {
    tasks: state.tasks.map(approve),
    ...(coversPrompt && { promptFindings: withProof(state.promptFindings, null) }),
  };
}

/**
 * Returns the ending of a finished run whose proofs have changed since. Whatever the last sync added to the reason and
 * to the next step still holds.
 */
export function reviseEnding(ending: Ending, before: State, after: State): Ending {
  const [then, now] = [completion(before), completion(after)];
  const rest = ending.reason.split("\n").slice(1);
  if (isUndelivered(ending)) return withUndelivered(now, [{ reason: rest.join("\n"), next: ending.next }]);
  if (ending.outcome !== "unproven") return ending;
  return { ...now, reason: [now.reason, ...rest].join("\n"), next: ending.next.replace(then.next, () => now.next) };
}

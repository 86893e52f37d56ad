// What do I do now?
import { endings } from "../../core/endings.ts";
import { handOvers } from "../../core/hand-over.ts";
import { needKey, needsOf, replyCommand } from "../../core/needs.ts";
import type { State } from "../../core/state.ts";
import { taskLabel } from "../../core/tasks.ts";
import { aimedAt } from "../commands.ts";
import { explanation } from "../summary.ts";
import type { Attempt, Todo } from "./model.ts";

/** Commands name the run unless it `isLatest`, which is the one that they would take. */
export function todoOf(state: State, attempts: Attempt[], isLatest: boolean): Todo {
  const aimed = (text: string): string => (isLatest ? text : aimedAt(state.runId, text));
  const needs = needsOf(state);
  return {
    needs: needs.map((need) => ({
      kind: need.kind,
      key: needKey(need),
      iteration: need.kind === "gate" ? null : need.iteration,
      attempt: attempts.findLast(({ iteration }) => "iteration" in need && iteration === need.iteration)?.key ?? null,
      task: need.task && { id: need.task.id, label: taskLabel(need.task) },
      question: need.kind === "question" ? need.text : null,
      command: aimed(replyCommand(need, needs)),
    })),
    blocked: handOvers(state).map(({ task, reason, lastFailure, suggestions, shelf, retry }) => ({
      label: taskLabel(task),
      reason,
      failure: lastFailure && { command: lastFailure.command, excerpt: lastFailure.excerpt },
      suggestions: reason.includes(suggestions) ? "" : suggestions,
      shelf,
      retry: aimed(retry),
    })),
    said: state.ending && explanation(state, state.ending.outcome),
    unheard: state.notes.flatMap(({ kind, text }) => (kind === "message" ? text : [])),
    steps: aimed(nextOf(state)).split("; then ").filter(Boolean),
  };
}

function endedForPerson(state: State): boolean {
  const needs = needsOf(state);
  return needs.length > 0 && state.ending?.next === endings.needsPerson(needs).next;
}

/** An ending would only repeat the commands of the needs, which are shown one by one. */
function nextOf(state: State): string {
  if (endedForPerson(state)) return "ralph resume, after you have replied";
  if (state.ending) return state.ending.next;
  if (state.phase !== "running") return "ralph resume, to go on";
  return needsOf(state).length > 0 ? "" : "Nothing waits for you. Type ralph logs --follow, to watch it work";
}

import { failing } from "./checks.ts";
import type { Ending } from "./events.ts";
import { code } from "./markdown.ts";
import { approveCommand, needsProof, unproven } from "./proof.ts";
import { hasPendingWork, type State } from "./state.ts";
import { isUnfinished } from "./tasks.ts";
import { count, some } from "./text.ts";
import { isInDoubt } from "./verified.ts";

const REVIEW_THE_WORK = "ralph diff, to review the work";
const MOST_NAMED = 5;

/** Returns the ending of a run that has no work left, and whose checks and gates pass. */
export function completion(state: State): Ending {
  const { input, iterations, leftOutChecks = [] } = state;
  const rest = restOfList(state);
  const done = rest
    ? rest.reason
    : input.goal !== null
      ? "The judge finds the goal met."
      : input.endsOnPromise
        ? "The agent gave the completion promise."
        : state.settings.fromPr
          ? "The pull request needs no more work."
          : "No task is open.";
  const leftOut = leftOutChecks.map(({ command, why }) => `${code(command)} did not run, since ${why}.`);
  const reason = [done, ...leftOut.slice(0, MOST_NAMED)].join(" ");
  const end = (doubt: string, tasks: string[] = []): Ending => {
    const next = `${REVIEW_THE_WORK}; then ${approveCommand(...tasks)}`;
    return { outcome: "unproven", reason: `${reason} ${doubt}`, next };
  };

  const lacking = unproven(state);
  const ids = lacking.flatMap(({ task }) => task?.id ?? []);
  if (ids.length > 0) {
    const doubt = `${count(ids.length, "task")} ${ids.length === 1 ? "has" : "have"} no proof: ${some(ids, MOST_NAMED)}.`;
    return end(doubt, ids.slice(0, MOST_NAMED));
  }
  const veto = lacking[0]?.findings.find(({ result }) => result === "vetoes");
  if (veto && (!input.endsOnPromise || state.pulls)) return end(`But ${veto.text}.`);
  if (lacking.length > 0) return end("Nothing proves that the work is done.");
  if (needsProof(state) && isInDoubt(state)) return end("The checks cannot vouch for all of it.");
  if (rest) return { outcome: "complete", reason, next: `${REVIEW_THE_WORK}; then ${rest.next}` };
  return { outcome: "complete", reason, next: iterations > 0 ? REVIEW_THE_WORK : "ralph tasks, to see the list" };
}

/**
 * Returns the ending of a run of chosen tasks that has none left to do, if it cannot complete. A project's check that
 * fails may be waiting for the other tasks, which a repair would then do unasked.
 */
export function endingOfChosen(state: State): Ending | null {
  const gone = state.tasks.filter(({ isChosen, status }) => isChosen && status !== "done").map(({ id }) => id);
  if (gone.length > 0) {
    const reason = `The run was to do ${some(gone)}, which the list no longer has as open.`;
    return { outcome: "blocked", reason, next: "reopen what is missing; then ralph resume" };
  }
  const rest = restOfList(state);
  const red = failing(state.accepted?.checks ?? []).filter(({ command }) => state.projectChecks.includes(command));
  if (!rest || red.length === 0 || hasPendingWork(state)) return null;
  const reason = `${rest.reason} Nothing is verified while ${some(red.map(({ command }) => code(command)))} fails.`;
  return { outcome: "checks-failed", reason, next: rest.next };
}

/** Describes the unfinished tasks, which only `--only` or a redo can leave at the end. */
function restOfList({ tasks, settings }: State): Pick<Ending, "reason" | "next"> | null {
  const left = tasks.filter(isUnfinished).map(({ id }) => id);
  if (left.length === 0) return null;
  return {
    reason: `The chosen work is done, and the list has ${count(left.length, "task")} left: ${some(left, MOST_NAMED)}.`,
    next: `ralph ${settings.only.length > 0 ? "run" : "resume --retry"}, for the other tasks`,
  };
}

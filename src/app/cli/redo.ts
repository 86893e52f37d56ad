import { refuseUnfitAgents } from "../../agents/agents.ts";
import { budgetReached } from "../../core/call-policy.ts";
import { relativesOf } from "../../core/contributions.ts";
import { UsageError } from "../../core/errors.ts";
import { EXIT_CODES } from "../../core/events.ts";
import { reopenedBy } from "../../core/reopening.ts";
import type { Settings } from "../../core/settings.ts";
import { hasPendingWork, iterationsBegun, type State } from "../../core/state.ts";
import { findTask, unmetDependencies } from "../../core/task-choice.ts";
import { isOpen } from "../../core/tasks.ts";
import { some } from "../../core/text.ts";
import { refuseImpossibleResume, refuseMissingLogin } from "../../engine/session/resume-preconditions.ts";
import type { Session } from "../../engine/session/session.ts";
import { refuseOthersHeldWork, rollBackTask } from "../../engine/session/task-rollback.ts";
import { applyChoices, parseChoices } from "../../engine/settings/choices.ts";
import { NetChanges } from "../../store/net-change.ts";
import { field, type Line, print } from "../../ui/text/terminal.ts";
import { detach, mustDetach } from "./detach.ts";
import { silentHost } from "./host.ts";
import type { Invocation } from "./program.ts";
import { currentRun } from "./project.ts";
import { resumeWithLock } from "./resume.ts";
import { describeRemoval, refuseImpossibleRollback, unlessCancelled, withStoppedRun } from "./rollback.ts";

/** A redo gets at least this many iterations, however few the run has left. */
const FEWEST_ITERATIONS = 5;

export default async function redo({ args: [name = "", ...words], flags }: Invocation): Promise<number> {
  const run = await currentRun(flags.run as string | undefined);
  const { state } = run;
  await refuseImpossibleRollback(run);
  if (mustDetach(flags)) return detach(flags);
  const task = findTask(state.tasks, name);
  const redone = reopenedBy({ task: task.id, ...relativesOf(new NetChanges(run).historyOf(task.id), task.id) });
  const choices = parseChoices(flags);
  const settings = applyChoices(state.settings, choices);
  // What would keep the task from running again must show before its work is taken out.
  refuseOthersHeldWork(state, task.id);
  refuseHopelessRedo({ ...state, settings, callsNoAgent: undefined }, redone);
  await refuseImpossibleResume(run, { settings, flags: choices }, process.env);
  await refuseMissingLogin(state.input, settings, process.env);
  refuseUnfitAgents(settings, state.input.cwd, process.env);

  return withStoppedRun(silentHost(), run, async (host) => {
    const report = await unlessCancelled(host, run, (session) =>
      requestRedo(session, task.id, words.join(" "), redone),
    );
    if (!report) return EXIT_CODES.cancelled;
    print(report, flags.json ? process.stderr : process.stdout);
    if (host.cancel.signal.aborted) {
      print(["Stopped by ralph cancel. `ralph resume` goes on with the redo."], process.stderr);
      return EXIT_CODES.cancelled;
    }
    return resumeWithLock({ args: [state.runId], flags: { ...moreIterations(state, settings), ...flags } }, host.lock);
  });
}

/** Takes the task's work out, and resolves to the lines that say so. */
async function requestRedo(session: Session, task: string, note: string, redone: string[]): Promise<Line[]> {
  const result = await rollBackTask(session, task, { mayKeepWork: true });
  const begun = begunTasks(session.state).filter((id) => !redone.includes(id));
  session.record({
    type: "redo-requested",
    task,
    text: note.trim(),
    shelf: result.shelf,
    isInPlace: result.obstacle !== null,
    only: [...begun, ...redone],
    ...result.relatives,
  });
  const first = begun.length > 0 && `${some(begun)}, whose unfinished work is in the files`;
  return [...describeRemoval(task, result), ...field("First", first), ""];
}

function refuseHopelessRedo(state: State, redone: string[]): void {
  for (const task of state.tasks.filter(({ id }) => redone.includes(id))) {
    const unmet = unmetDependencies(state.tasks, task).flatMap(({ id }) => (redone.includes(id) ? [] : id));
    if (unmet.length > 0)
      throw new UsageError(
        `${task.id} depends on ${some(unmet)}, which must be done first.`,
        "`ralph resume` does the open tasks.",
      );
  }
  const limit = budgetReached(state, state.lastEventAt);
  if (limit)
    throw new UsageError(
      `${limit.reason} Nothing has changed.`,
      `Raise it for the redo, with ${limit.next.replace("ralph resume ", "")}.`,
    );
}

/** Unaccepted work in the files would be judged with the redone task's, so its own task must be finished first. */
function begunTasks(state: State): string[] {
  const { job, assessment } = (hasPendingWork(state) && state.recent.at(-1)) || {};
  const id = job?.kind === "task" ? job.task : assessment?.evidence.claims.subject;
  return state.tasks.filter((task) => task.id === id && isOpen(task)).map((task) => task.id);
}

function moreIterations(state: State, { maxIterations }: Settings): Invocation["flags"] {
  const needed = iterationsBegun(state) + FEWEST_ITERATIONS;
  return maxIterations > 0 && maxIterations < needed ? { "max-iterations": needed } : {};
}

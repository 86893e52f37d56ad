import { closingNotes } from "../../core/describe.ts";
import type { EventOf } from "../../core/events.ts";
import { entryOf } from "../../core/merge-queue.ts";
import { describeNeed, needsOf, replyCommand } from "../../core/needs.ts";
import type { Assessment, PastIteration, State } from "../../core/state.ts";
import { taskLabel } from "../../core/tasks.ts";
import { oneLine, sentence, some } from "../../core/text.ts";
import { describeClosing } from "./proofs.ts";
import { type Line, styled, warning, warningLines } from "./terminal.ts";

const MOST_REFUSALS = 10;
const MOST_CLOSINGS = 3;

/** `state` is the lane's own state for as long as the lane has the task. */
export function describeIteration({ iteration, lane }: EventOf<"iteration-landed">, state: State): Line[] {
  // A lane whose idea was refused has ended, and queued nothing.
  const isQueued = state.queue.some((entry) => entry.iteration.number === iteration);
  if (lane === undefined || state.lane !== null || !isQueued) return describeLanding(state.recent.at(-1), state);
  return entryOf(state, iteration).work ? [styled("green", "  Queued to merge.")] : [];
}

export function describeMerge({ result, iterations }: EventOf<"merge-ended">, state: State): Line[] {
  if (result === "split") return [warning("These do not pass together, so they are tried in smaller batches.")];
  if (result === "abandoned") return [];
  const ended = iterations.map((number) => state.recent.findLast((past) => past.number === number));
  return ended.flatMap((past) => describeLanding(past, state));
}

export function mergedTasks(state: State): string[] {
  return (state.merge?.iterations ?? []).map((iteration) => entryOf(state, iteration).task.id);
}

export function taskNames(ids: string[], { tasks, queue }: State): string {
  const found = ids.flatMap(
    (id) => tasks.find((task) => task.id === id) ?? queue.find(({ task }) => task.id === id)?.task ?? [],
  );
  const labels = found.map((task) => oneLine(taskLabel(task), 60));
  return some(labels, 3);
}

function describeLanding(past: PastIteration | undefined, state: State): Line[] {
  if (!past?.assessment || !past.landing) return [];
  const { landing } = past;
  const { verdict, evidence } = past.assessment;
  const accepted = [
    describeAcceptance(verdict, state),
    landing.commit && `Commit ${landing.commit.slice(0, 7)}.`,
    landing.deferred.length > 0 && state.lane === null && "A git hook holds the commit back for now.",
  ];

  const { refusals } = verdict;
  const onlyAsks = evidence.signals.question !== null && !verdict.changed;
  const lines = refusals.slice(0, MOST_REFUSALS).map(({ cause, reason }) => {
    const text = sentence(oneLine(reason, 300));
    return cause === "proof"
      ? styled("yellow", `  Sent back for a proof: ${text}`)
      : styled("red", `  Refused: ${text}`);
  });
  if (refusals.length > MOST_REFUSALS) lines.push(styled("red", `  And ${refusals.length - MOST_REFUSALS} more.`));
  if (verdict.idle && evidence.objections.length === 0) lines.push(styled("yellow", "  Nothing new in the files."));
  else if (lines.length === 0 && !verdict.block && !onlyAsks)
    lines.push(styled("green", `  ${accepted.filter(Boolean).join(" ")}`));
  // A lane's task is closed only at the merge, which then describes it.
  const notes = state.lane === null ? closingNotes(state, verdict.closed) : [];
  lines.push(...notes.slice(0, MOST_CLOSINGS).map((note) => describeClosing(note, verdict.closed.length > 1)));

  const needs = needsOf(state);
  const parked = needs.find((need) => need.kind === "question" && need.task && need.iteration === past.number);
  const warnings = warningLines(
    refusals.length === 0 &&
      verdict.returned.length > 0 &&
      `Claimed, but not closed: ${taskNames(verdict.returned, state)}.`,
    evidence.claims.evaded.length > 0 &&
      `The agent tried to drop ${taskNames(evidence.claims.evaded, state)}. That is undone.`,
    evidence.signals.promise &&
      evidence.checks.some(({ passed }) => !passed) &&
      "The promise does not count while a check fails.",
    parked && oneLine(describeNeed(parked), 400),
    parked && `That task is parked until you reply: ${replyCommand(parked, needs)}`,
    verdict.block && `Blocked: ${taskNames([verdict.block.task], state)}.`,
    verdict.recovery === "restart" && "The next attempt starts from clean files, and is asked for another approach.",
    landing.shelf && `The work is shelved on ${landing.shelf}.`,
  );
  return [...lines, ...warnings];
}

function describeAcceptance({ closed, changed }: Assessment["verdict"], state: State): string {
  if (closed.length === 0) return state.settings.every !== 0 && !changed ? "A quiet tick." : "Accepted.";
  const how = closed.some(({ provisional }) => provisional) ? "Provisionally done" : "Done";
  const ids = closed.map(({ task }) => task);
  return `${how}: ${taskNames(ids, state)}${closed[0]?.empty ? ", with no file changed" : ""}.`;
}

import { type CheckResult, failing, resultOf } from "../core/checks.ts";
import { describeSpend, describeTasks, headline } from "../core/describe.ts";
import type { Ending, Outcome } from "../core/events.ts";
import { describeFigures } from "../core/figures.ts";
import { finishFailures, finishGates } from "../core/gates.ts";
import { type HandOver, handOvers } from "../core/hand-over.ts";
import { resultOnCommit } from "../core/left-out.ts";
import { describeNeed, needsOf, replyCommand } from "../core/needs.ts";
import {
  emptyTasks,
  gatingChecks,
  hasPendingWork,
  isVerified,
  runTime,
  type State,
  spentSoFar,
} from "../core/state.ts";
import { type Task, taskLabel } from "../core/tasks.ts";
import { clip, count, duration, oneLine, sentence, some } from "../core/text.ts";
import { field, type Line, styled } from "./terminal.ts";

const MOST_LISTED = 10;
/** A warning that says how to get lost work back is never cut from the list. */
const GETS_WORK_BACK = /To get (?:them|a file) back: /;

/** Rewrites the commands in Ralph's own advice. It is never given an agent's or a person's words. */
type Aim = (advice: string) => string;
const asItIs: Aim = (advice) => advice;

/** Why a run ended, what it did and spent, and what to type next. */
export function summary(state: State, { outcome, reason, next }: Ending, aim = asItIs): Line[] {
  const verified = outcome === "complete" && isVerified(state);
  const message = explanation(state, outcome);
  return [
    styled(
      verified ? "green" : outcome === "complete" || outcome === "cancelled" ? "yellow" : "red",
      `${headline(outcome, verified)}. ${reason}`,
    ),
    ...progress(state, state.lastEventAt, aim),
    ...field("Agent said", message && lastPart(message)),
    ...field("Next", aim(next)),
  ];
}

/** The agent's last message, where nothing else says why the run could not go on. */
export function explanation(state: State, outcome: Outcome): string | null {
  const message = state.recent.at(-1)?.reply?.message.trim();
  const verdict = state.recent.at(-1)?.assessment?.verdict;
  const explains =
    (outcome === "stalled" || outcome === "blocked") &&
    !verdict?.block &&
    !verdict?.closed.length &&
    !finishFailures(state).some(({ halt }) => halt);
  return explains && message && !message.includes("<question>") ? message : null;
}

export function progress(state: State, now: number, aim = asItIs): Line[] {
  const { tasks } = state;
  const named = (list: Task[]): string => some(list.map((task) => oneLine(taskLabel(task), 60)));
  const empty = emptyTasks(state);
  const provisional = tasks.filter((task) => task.closed?.provisional);
  const uncommitted = state.accepted?.deferred ?? [];
  const { changedTests = [], placeholders = [] } = state.accepted?.remarks ?? {};
  const stillFailing = failing(state.accepted?.checks ?? []).length > 0;
  return [
    ...field("Tasks", tasks.length > 0 && describeTasks(tasks)),
    ...field("Done", named(tasks.filter((task) => task.closed))),
    ...field("No change", empty.length > 0 && `closed on the agent's word alone: ${named(empty)}`),
    ...field(
      "Provisional",
      stillFailing && provisional.length > 0 && `closed while a check failed: ${named(provisional)}`,
    ),
    ...field(
      "Put back",
      state.evaded.length > 0 &&
        `the agent tried to drop ${named(tasks.filter(({ id }) => state.evaded.includes(id)))}`,
    ),
    ...field("Blocked", named(tasks.filter(({ status, block }) => status === "blocked" && !block))),
    ...handOvers(state)
      .slice(0, MOST_LISTED)
      .flatMap((handOver) => describeHandOver(handOver, aim)),
    ...(isReason(state) ? [] : describeNeeds(state, aim)),
    ...field("Rejected", state.held?.rejection && `iteration ${state.held.iteration}, which the run has yet to undo`),
    ...field("To merge", named(state.queue.map(({ task }) => task))),
    ...field("Not heard", ...state.notes.flatMap(({ kind, text }) => (kind === "message" ? oneLine(text, 200) : []))),
    ...field(
      "Set aside",
      ...state.setAside.slice(0, MOST_LISTED).map(({ task, shelf }) => `${task}: git show ${shelf}`),
    ),
    ...field("Checks", ...describeChecks(state), ...finishChecks(state).map(describeFinishCheck)),
    ...gateRows(state).flatMap(({ label, text }) => field(label, text)),
    ...field("Tests", changedTests.length > 0 && `changed or removed in ${some(changedTests, MOST_LISTED)}`),
    ...field(
      "Placeholder",
      ...placeholders.slice(0, MOST_LISTED).map(({ path, line, text }) => oneLine(`${path}:${line}: ${text}`, 160)),
      placeholders.length > MOST_LISTED && `and ${placeholders.length - MOST_LISTED} more`,
    ),
    ...field("Warning", ...state.warnings.filter((text, at) => at < MOST_LISTED || GETS_WORK_BACK.test(text))),
    ...field("Flaky", some(state.flakyChecks)),
    ...field(
      "Files",
      state.current?.interrupted
        ? "may hold work that has not been checked"
        : !state.current && hasPendingWork(state) && "hold work that has not been accepted",
      uncommitted.length > 0 && `a git hook kept these from being committed: ${some(uncommitted)}`,
    ),
    ...field(
      "Spent",
      `${count(state.iterations, "iteration")}, ${duration(runTime(state, now))}, ${describeSpend(spentSoFar(state))}`,
    ),
  ];
}

export function describeNeeds(state: State, aim = asItIs): Line[] {
  const needs = needsOf(state);
  return needs
    .slice(0, MOST_LISTED)
    .flatMap((need) => field("Needs you", describeNeed(need), aim(replyCommand(need, needs))));
}

/** The ending has said what a person is needed for. */
function isReason(state: State): boolean {
  return needsOf(state).every((need) => state.ending?.reason.includes(describeNeed(need)));
}

function describeHandOver({ task, reason, tries, lastFailure, suggestions, shelf, retry }: HandOver, aim: Aim): Line[] {
  const excerpt = (lastFailure?.excerpt ?? "").split("\n").filter((line) => !/^[\s…]*$/.test(line));
  const isSaid = reason.includes(suggestions);
  return [
    ...field("Blocked", oneLine(taskLabel(task), 100), lastPart(reason)),
    ...field(
      "  Tried",
      ...tries.map(({ iteration, result, said }, at) => {
        const account = said && at < tries.length - 1 ? ` It said: ${oneLine(said, 100)}` : "";
        return `iteration ${iteration}, ${sentence(oneLine(result, 160))}${account}`;
      }),
    ),
    ...field(
      "  Failure",
      lastFailure && oneLine(lastFailure.command, 100),
      ...excerpt.slice(0, 8).map((line) => `  ${clip(line, 160)}`),
    ),
    ...field("  It says", !isSaid && lastPart(suggestions)),
    ...field("  Its work", shelf && `git show ${shelf}`),
    ...field("  Try again", aim(retry)),
  ];
}

/** The results on the files as they are, or why there are none. */
export function latestChecks(state: State): CheckResult[] | string {
  const commands = gatingChecks(state.projectChecks, state.tasks);
  if (!state.accepted) return "not run yet";
  if (commands.length === 0) return finishChecks(state).length > 0 ? [] : "none, so nothing was verified";
  const pending = hasPendingWork(state);
  const onCommit = resultOnCommit(state);
  if (!pending && onCommit?.holds && !onCommit.passed) return onCommit.checks ?? [];
  const results = pending ? (state.recent.at(-1)?.assessment?.evidence.checks ?? []) : state.accepted.checks;
  return results.length > 0 ? results : "not run on the files as they are";
}

function describeChecks(state: State): string[] {
  const results = latestChecks(state);
  if (typeof results === "string") return [results];
  const listed = results.toSorted((a, b) => Number(a.passed) - Number(b.passed)).slice(0, MOST_LISTED);
  return [
    ...listed.map(
      (result) =>
        `${result.passed ? "✓ passed" : "✗ failed"}  ${[oneLine(result.command, 100), ...describeFigures(result)].join(": ")}`,
    ),
    ...(results.length > listed.length ? [`and ${results.length - listed.length} more`] : []),
  ];
}

interface FinishCheck {
  command: string;
  result: "passed" | "failed" | "not run";
  hidden: boolean;
}

/** Returns the commands of the gates at the finish. A pass counts only while the files are those that it was run on. */
export function finishChecks(state: State): FinishCheck[] {
  return finishGates(state).flatMap(({ spec: { commands = [], secret }, result: latest }) =>
    commands.map((command): FinishCheck => {
      const check = resultOf(latest?.checks ?? [], command);
      const result = check && !check.passed ? "failed" : check && latest?.holds ? "passed" : "not run";
      return { command, result, hidden: secret === true };
    }),
  );
}

function describeFinishCheck({ command, result, hidden }: FinishCheck): string {
  const mark = { passed: "✓", failed: "✗", "not run": "-" }[result];
  return `${mark} ${result}  ${oneLine(command, 100)}${hidden ? " (hidden)" : ""}`;
}

/** Returns a row for each gate at the finish that is not listed among the checks. */
export function gateRows(state: State): { label: string; text: string; passed: boolean }[] {
  return finishGates(state).flatMap(({ spec: { label, commands, asks }, result }) => {
    if (commands || result?.summary === null) return [];
    if (!result || (result.passed && !result.holds))
      return { label, text: `not ${asks ? "judged" : "run"} on these files`, passed: false };
    const { passed, reason, summary } = result;
    return { label, text: summary ?? (passed ? "passed" : `failed: ${oneLine(reason, 300)}`), passed };
  });
}

/** A long message makes its point at the end. */
function lastPart(text: string): string {
  const lines = text
    .trim()
    .split(/\n+/)
    .map((line) => clip(line, 500));
  return (lines.length > 10 ? [...lines.slice(0, 2), "…", ...lines.slice(-7)] : lines).join("\n");
}

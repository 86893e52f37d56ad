import { describeAttention } from "../../core/attention.ts";
import { type CheckResult, failing, resultOf } from "../../core/checks.ts";
import { describeNoChecks, describeSpend, describeTasks, headline } from "../../core/describe.ts";
import { describeFigures } from "../../core/describe-checks.ts";
import { hasItsReplies } from "../../core/endings.ts";
import { type Ending, isFinished, type Outcome } from "../../core/events.ts";
import { finishFailures, finishGates } from "../../core/gates.ts";
import { type HandOver, handOvers } from "../../core/hand-over.ts";
import { resultOnCommit } from "../../core/left-out.ts";
import { describeNeed, needsOf, replyCommand } from "../../core/needs.ts";
import { describeOptimization } from "../../core/objective.ts";
import { provenBy } from "../../core/proof.ts";
import { gatingChecks, hasPendingWork, runTime, type State, spentSoFar } from "../../core/state.ts";
import { unheardMessages, withoutHeldWork } from "../../core/steering.ts";
import { taskLabel } from "../../core/tasks.ts";
import { clip, count, duration, oneLine, sentence, some } from "../../core/text.ts";
import { emptyTasks, isVerified } from "../../core/verified.ts";
import type { CheckRow } from "../report/model.ts";
import type { FormatAdvice } from "./advice.ts";
import { describeProofs } from "./proofs.ts";
import { field, fields, type Line, styled } from "./terminal.ts";

const MOST_LISTED = 10;
const COLOURS = { good: "green", warn: "yellow", bad: "red" } as const;
/** A warning that says how to get lost work back is never cut from the list. */
const GETS_WORK_BACK = /To get (?:them|a file) back: /;

const unchanged: FormatAdvice = (advice) => advice;

export function summary(state: State, { outcome, reason, next }: Ending, formatAdvice = unchanged): Line[] {
  const { headline, tone } = describeOutcome(state, outcome);
  const message = explainingMessage(state, outcome);
  return [
    styled(COLOURS[tone], `${headline}. ${reason}`),
    ...progress(state, state.lastEventAt, formatAdvice),
    ...field("Agent said", message && lastPart(message)),
    ...field("Next", formatAdvice(next)),
  ];
}

export function describeOutcome(state: State, outcome: Outcome): { headline: string; tone: keyof typeof COLOURS } {
  const verified = outcome === "complete" && isVerified(state);
  const isMild = isFinished(outcome) || outcome === "cancelled" || hasItsReplies(state.ending);
  return { headline: headline(state, outcome), tone: verified ? "good" : isMild ? "warn" : "bad" };
}

/** Returns the agent's last message if nothing else says why the run could not go on. */
export function explainingMessage(state: State, outcome: Outcome): string | null {
  const message = state.recent.at(-1)?.reply?.message.trim();
  const verdict = state.recent.at(-1)?.assessment?.verdict;
  const explains =
    (outcome === "stalled" || outcome === "blocked") &&
    !verdict?.block &&
    !verdict?.closed.length &&
    !finishFailures(state).some(({ halt }) => halt);
  return explains && message && !message.includes("<question>") ? message : null;
}

/** Returns what makes the accepted work less trustworthy than it looks. The summary and the report both list it. */
export function doubtsOf(state: State) {
  const { changedTests = [], placeholders = [] } = state.accepted?.remarks ?? {};
  const isFailing = failing(state.accepted?.checks ?? []).length > 0;
  return {
    empty: emptyTasks(state)
      .filter(({ closed }) => !provenBy(closed?.findings).includes("person"))
      .map(taskLabel),
    provisional: state.tasks.filter(({ closed }) => isFailing && closed?.provisional).map(taskLabel),
    evaded: state.tasks.filter(({ id }) => state.evaded.includes(id)).map(taskLabel),
    changedTests,
    placeholders: placeholders.map(({ path, line, text }) => `${path}:${line}: ${text}`),
    uncommitted: state.accepted?.deferred ?? [],
  };
}

export function progress(state: State, now: number, formatAdvice = unchanged): Line[] {
  const settled = withoutHeldWork(state);
  const { tasks, held, current } = settled;
  const { empty, provisional, evaded, changedTests, placeholders, uncommitted } = doubtsOf(state);
  const list = (labels: string[]): string => some(labels.map((label) => oneLine(label, 60)));
  const figure = state.optimization && describeOptimization(state.optimization);
  return [
    ...fields({
      Tasks: tasks.length > 0 && describeTasks(tasks),
      Figure: figure && !state.ending?.reason.includes(figure) && figure,
      Done: list(tasks.filter(({ closed }) => closed).map(taskLabel)),
    }),
    ...describeProofs(settled, formatAdvice),
    ...fields({
      "No change": empty.length > 0 && `closed on the agent's word alone: ${list(empty)}`,
      Provisional: provisional.length > 0 && `closed while a check failed: ${list(provisional)}`,
      "Put back": evaded.length > 0 && `the agent tried to drop ${list(evaded)}`,
      Blocked: list(tasks.filter(({ status, block }) => status === "blocked" && !block).map(taskLabel)),
    }),
    ...handOvers(state)
      .slice(0, MOST_LISTED)
      .flatMap((handOver) => describeHandOver(handOver, formatAdvice)),
    ...(endingNamesNeeds(state) ? [] : describeNeeds(state, formatAdvice)),
    ...fields({
      Attention: attentionLines(state),
      Lessons: describeLessons(state),
      Rejected: held?.rejection && `iteration ${held.iteration}, which the run has yet to undo`,
      "To merge": list(state.queue.map(({ task }) => taskLabel(task))),
      "Not heard": unheardMessages(state).map(({ text }) => oneLine(text, 200)),
      "Set aside": state.setAside.slice(0, MOST_LISTED).map(({ task, shelf }) => `${task}: git show ${shelf}`),
      Checks: describeChecks(state),
    }),
    ...gateRows(state).flatMap(({ label, text }) => field(label, text)),
    ...fields({
      Tests: changedTests.length > 0 && `changed or removed in ${some(changedTests, MOST_LISTED)}`,
      Placeholder: firstFew(placeholders.map((text) => oneLine(text, 160))),
      Warning: state.warnings.filter((text, at) => at < MOST_LISTED || GETS_WORK_BACK.test(text)),
      Flaky: some(state.flakyChecks),
      Files: [
        current?.interrupted && "may hold work that has not been checked",
        !current && hasPendingWork(state) && "hold work that has not been accepted",
        uncommitted.length > 0 && `a git hook kept these from being committed: ${some(uncommitted)}`,
      ],
      Spent: `${count(state.iterations, "iteration")}, ${duration(runTime(state, now))}, ${describeSpend(spentSoFar(state))}`,
    }),
  ];
}

/** Lessons reach every later run, so a person should know that there are new ones to read. */
function describeLessons({ lessons = [], startedAt }: State): string | false {
  return lessons.some(({ at }) => at >= startedAt) && "agents left notes for later runs; `ralph lessons` lists them";
}

function attentionLines({ attention = [] }: State): string[] {
  const more = attention.length > MOST_LISTED ? [`and ${attention.length - MOST_LISTED} earlier, in ralph report`] : [];
  return [...attention.slice(-MOST_LISTED).map(describeAttention), ...more];
}

function firstFew(lines: string[]): string[] {
  return lines.length > MOST_LISTED
    ? [...lines.slice(0, MOST_LISTED), `and ${lines.length - MOST_LISTED} more`]
    : lines;
}

export function describeNeeds(state: State, formatAdvice = unchanged): Line[] {
  const needs = needsOf(state);
  return needs
    .slice(0, MOST_LISTED)
    .flatMap((need) => field("Needs you", describeNeed(need), formatAdvice(replyCommand(need, needs))));
}

function endingNamesNeeds(state: State): boolean {
  return needsOf(state).every((need) => state.ending?.reason.includes(describeNeed(need)));
}

function describeHandOver(
  { task, reason, tries, lastFailure, suggestions, shelf, retry }: HandOver,
  formatAdvice: FormatAdvice,
): Line[] {
  const excerpt = (lastFailure?.excerpt ?? "").split("\n").filter((line) => !/^[\s…]*$/.test(line));
  return fields({
    Blocked: [oneLine(taskLabel(task), 100), lastPart(reason)],
    "  Tried": tries.map(({ iteration, result, said }, at) => {
      const account = said && at < tries.length - 1 ? ` It said: ${oneLine(said, 100)}` : "";
      return `iteration ${iteration}, ${sentence(oneLine(result, 160))}${account}`;
    }),
    "  Failure": lastFailure && [
      oneLine(lastFailure.command, 100),
      ...excerpt.slice(0, 8).map((line) => `  ${clip(line, 160)}`),
    ],
    "  It says": !reason.includes(suggestions) && lastPart(suggestions),
    "  Its work": shelf && `git show ${shelf}`,
    "  Try again": formatAdvice(retry),
  });
}

/** Returns the results of the checks on the current files, or a phrase that says why there are none. */
export function latestChecks(state: State): CheckResult[] | string {
  const commands = gatingChecks(state.projectChecks, state.tasks);
  if (!state.accepted) return "not run yet";
  if (commands.length === 0) return finishChecks(state).length > 0 ? [] : describeNoChecks(state);
  const pending = hasPendingWork(state);
  const onCommit = resultOnCommit(state);
  if (!pending && onCommit?.holds && !onCommit.passed) return onCommit.checks ?? [];
  const results = pending ? (state.recent.at(-1)?.assessment?.evidence.checks ?? []) : state.accepted.checks;
  return results.length > 0 ? results : "not run on the files as they are";
}

function describeChecks(state: State): string[] {
  const results = latestChecks(state);
  const atFinish = finishChecks(state).map(({ command, result, hidden }) => {
    const mark = { passed: "✓", failed: "✗", "not run": "-" }[result];
    return `${mark} ${result}  ${oneLine(command, 100)}${hidden ? " (hidden)" : ""}`;
  });
  if (typeof results === "string") return [results, ...atFinish];
  const describe = (result: CheckResult): string =>
    `${result.passed ? "✓ passed" : "✗ failed"}  ${[oneLine(result.command, 100), ...describeFigures(result)].join(": ")}`;
  return [...firstFew(results.toSorted((a, b) => Number(a.passed) - Number(b.passed)).map(describe)), ...atFinish];
}

/** Returns the commands of the gates at the finish. A pass counts only while the files are those that it was run on. */
export function finishChecks(state: State): CheckRow[] {
  return finishGates(state).flatMap(({ spec: { commands = [], secret }, result: latest }) =>
    commands.map((command): CheckRow => {
      const check = resultOf(latest?.checks ?? [], command);
      const result = check && !check.passed ? "failed" : check && latest?.holds ? "passed" : "not run";
      return { command, result, figures: "", hidden: secret === true };
    }),
  );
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

/** Shortens a long message to its first and last lines, because it makes its point at the end. */
function lastPart(text: string): string {
  const lines = text
    .trim()
    .split(/\n+/)
    .map((line) => clip(line, 500));
  return (lines.length > 10 ? [...lines.slice(0, 2), "…", ...lines.slice(-7)] : lines).join("\n");
}

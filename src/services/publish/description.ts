import { describeSpend } from "../../core/describe.ts";
import type { Ending } from "../../core/events.ts";
import { secretChecks } from "../../core/gates.ts";
import { failedOnCommit } from "../../core/left-out.ts";
import { code, fenced, firstItems, paragraphs } from "../../core/markdown.ts";
import { isVerified, passesChecks, passesHiddenChecks, runTime, type State, spent } from "../../core/state.ts";
import type { TrackedTask } from "../../core/tasks.ts";
import { clip, count, duration, oneLine } from "../../core/text.ts";
import { forOthers } from "../public-text.ts";
import { definitionOf } from "../trackers.ts";

/** GitHub takes 65,536 characters, and several runs may share them. */
const MOST_TASKS = 100;
const MOST_CHECKS = 20;
const LONGEST_REASON = 4000;
/** On Temporal, a failure names its worker by process id and host, which a pull request must not publish. */
const WORKER_NAME = /the worker \d+@\S+:/g;

/** While a description has this line, its pull request stays a draft. */
export const AWAITS_HIDDEN = "The hidden checks have yet to pass on this work.";

export interface Subject {
  state: State;
  env: NodeJS.ProcessEnv;
  ending: Ending;
  /** The remote has every accepted commit. */
  isPushed: boolean;
  /** The runs that have since built on this run's work. Their checks count for it too. */
  later: State[];
  /** The tasks that earlier runs finished, and list in their own parts. */
  inherited: Set<string>;
}

/** If the tracker links a pull request to every issue whose id is in its title, the title has only the right id. */
export function titleOf(state: State, env: NodeJS.ProcessEnv): string {
  const { tasks, input, runId } = state;
  const done = tasks.filter(({ closed }) => closed);
  const [first] = done;
  const name = first && (input.tracker && definitionOf(input.tracker).linksIdsInTitle ? first.id : first.title);
  const title = oneLine(forOthers(name ?? `Work of Ralph's run ${runId}`, state, env), 100).replace(/@(?=\w)/g, "@ ");
  return done.length > 1 ? `${title}, and ${count(done.length - 1, "more task")}` : title;
}

/** Returns the run's summary in Markdown. Text that Ralph did not write is set as code, so that it has no effect. */
export function descriptionOf({ state, env, ending, isPushed, later, inherited }: Subject): string {
  const quote = (text: string): string => code(oneLine(forOthers(text, state, env), 120));
  const { checks = [], deferred = [] } = state.accepted ?? {};
  const { changedTests = [], placeholders = [] } = state.accepted?.remarks ?? {};
  const runs = [state, ...later];
  const awaitsHidden = state.settings.hiddenChecks.length > 0 && !runs.some(passesHiddenChecks);
  const isReady = isPushed && deferred.length === 0 && !awaitsHidden;
  const closes = ({ closed }: TrackedTask): boolean =>
    isReady && !closed?.empty && (!closed?.provisional || runs.some(passesChecks));

  const done = state.tasks.filter(({ id, status, closed }) => status === "done" && (closed || !inherited.has(id)));
  const line = (task: TrackedTask): string => `- ${quote(task.title)}${task.closed?.empty ? " (no file changed)" : ""}`;
  const { tracker } = state.input;
  const closing =
    tracker && definitionOf(tracker).closingReference ? done.filter(closes).map(({ id }) => `Closes ${id}`) : [];
  const results = [
    ...failedOnCommit(state).map(({ command }) => `- ${quote(command)} failed on a clean checkout of the commit`),
    ...checks.map(({ command, passed }) => `- ${quote(command)} ${passed ? "passed" : "failed"}`),
    ...secretChecks(state).map(({ passed }) => `- A hidden check ${passed ? "passed" : "failed"}`),
  ];
  const remarks = [
    ...changedTests.map((path) => `- Tests were changed or removed in ${quote(path)}`),
    ...placeholders.map(({ path, line }) => `- A placeholder at ${quote(`${path}:${line}`)}`),
  ];
  const verdict = isVerified(state) ? "complete and verified" : "complete, but unverified";
  const complete = isPushed ? verdict : "not all pushed";
  const open = state.tasks.filter(({ status }) => status === "open").length;
  return paragraphs(
    `## Ralph's run ${state.runId}: ${ending.outcome === "complete" ? complete : `not complete (${ending.outcome})`}`,
    fenced(clip(forOthers(ending.reason.replace(WORKER_NAME, "a worker:"), state, env), LONGEST_REASON)),
    !isPushed && "The run's last commits are not on this branch yet.",
    section("Done", done.filter((task) => state.input.tracker || task.closed).map(line), MOST_TASKS),
    section("Blocked", state.tasks.filter(({ status }) => status === "blocked").map(line), MOST_TASKS),
    open > 0 && `Still open: ${count(open, "task")}.`,
    section("Checks", results.length > 0 ? results : ["None, so nothing was verified."], MOST_CHECKS),
    awaitsHidden && AWAITS_HIDDEN,
    section("Worth a close look", remarks, MOST_CHECKS),
    `Spent: ${count(state.iterations, "iteration")}, ${duration(runTime(state, state.lastEventAt))}, ${describeSpend(spent(state))}.`,
    closing.join("\n"),
  );
}

function section(heading: string, lines: string[], most: number): string | false {
  return lines.length > 0 && `### ${heading}\n\n${firstItems(lines, most)}`;
}

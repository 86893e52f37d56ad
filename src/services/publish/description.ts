import { describeAttention } from "../../core/attention.ts";
import { completion } from "../../core/completion.ts";
import { describeNoChecks, describeProof, describeSpend, headline, proofNotes } from "../../core/describe.ts";
import { isUndelivered } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import { type Ending, isFinished } from "../../core/events.ts";
import { finalResults, secretChecks } from "../../core/gates.ts";
import { failedOnCommit } from "../../core/left-out.ts";
import { code, fenced, firstItems, paragraphs } from "../../core/markdown.ts";
import { needsProof } from "../../core/proof.ts";
import { passesChecks, runTime, type State, spent } from "../../core/state.ts";
import type { TrackedTask } from "../../core/tasks.ts";
import { clip, count, duration, oneLine } from "../../core/text.ts";
import { passesHiddenChecks } from "../../core/verified.ts";
import { LONGEST } from "../github/api.ts";
import { forOthers, withoutMentions } from "../public-text.ts";
import { definitionOf } from "../trackers.ts";

/** GitHub takes 65,536 characters, and several runs may share them. */
const MOST_TASKS = 100;
const MOST_UNPROVEN = 20;
const MOST_CHECKS = 20;
const MOST_NOTES = 20;
const LONGEST_NOTE = 600;
const LONGEST_REMARK = 240;
const LONGEST_REASON = 4000;
/** On Temporal, a failure names its worker by process id and host, which a pull request must not publish. */
const WORKER_NAME = /the worker \d+@\S+:/g;
const PART = /<!-- ralph (\S+) -->.*?<!-- end of ralph \1 -->/gs;
/** GitHub's editor saves a description with CRLF. */
const LISTS = /^### .*\r?\n\r?\n(?:- .*\r?\n)+\r?\n/gm;

/** While a description has this line, its pull request stays a draft. */
export const AWAITS_HIDDEN = "The hidden checks have yet to pass on this work.";

interface Subject {
  state: State;
  env: NodeJS.ProcessEnv;
  ending: Ending;
  /** This is true if the remote has every accepted commit. */
  isPushed: boolean;
  /** These runs have since built on this run's work, so their checks count for it too. */
  later: State[];
  /** Earlier runs finished these tasks, and list them in their own parts. */
  inherited: Set<string>;
}

/** If the tracker links a pull request to every issue whose id is in its title, the title has only the right id. */
export function titleOf(state: State, env: NodeJS.ProcessEnv): string {
  const { tasks, input, runId } = state;
  const done = tasks.filter(({ closed }) => closed);
  const [first] = done;
  const name = first && (input.tracker && definitionOf(input.tracker).linksIdsInTitle ? first.id : first.title);
  const title = withoutMentions(oneLine(forOthers(name ?? `Work of Ralph's run ${runId}`, state, env), 100));
  return done.length > 1 ? `${title}, and ${count(done.length - 1, "more task")}` : title;
}

/** Returns the run's summary in Markdown. Text that Ralph did not write is set as code, so that it has no effect. */
function descriptionOf({ state, env, ending, isPushed, later, inherited }: Subject): string {
  const quote = (text: string, length = 120): string => code(oneLine(forOthers(text, state, env), length));
  const { checks = [], deferred = [] } = state.accepted ?? {};
  const { changedTests = [], placeholders = [] } = state.accepted?.remarks ?? {};
  const runs = [state, ...later];
  const awaitsHidden = state.settings.hiddenChecks.length > 0 && !runs.some(passesHiddenChecks);
  const isReady = isPushed && deferred.length === 0 && !awaitsHidden;
  const notes = new Map(proofNotes(state).map((note) => [note.task, note]));
  const lacksProof = ({ id }: TrackedTask): boolean => notes.get(id)?.isProven === false;
  // An issue that an earlier run left in review is done and has no note here, so nothing says that it is proven.
  const isBacked = ({ id, closed }: TrackedTask): boolean =>
    needsProof(state) ? notes.get(id)?.isProven === true : !closed?.empty;
  const closes = (task: TrackedTask): boolean =>
    isReady && isBacked(task) && (!task.closed?.provisional || runs.some(passesChecks));

  const done = state.tasks.filter(({ id, status, closed }) => status === "done" && (closed || !inherited.has(id)));
  const standing = (id: string | null): string => {
    const note = notes.get(id);
    if (!note) return "";
    const proof = describeProof(note, (text) => quote(text, LONGEST_REMARK));
    return ` is ${proof}${note.isProven ? "" : `. If it is done: ${quote(`${note.command} --run ${state.runId}`)}`}`;
  };
  const line = (task: TrackedTask): string =>
    `- ${quote(task.title)}${task.closed?.empty ? " (no file changed)" : ""}${standing(task.id)}`;
  const listed = (isUnproven: boolean): string[] => [
    ...done.filter((task) => (state.input.tracker || task.closed) && lacksProof(task) === isUnproven).map(line),
    ...(notes.get(null)?.isProven === !isUnproven ? [`- The prompt${standing(null)}`] : []),
  ];
  const { tracker } = state.input;
  const closing =
    tracker && definitionOf(tracker).closingReference
      ? blockersFirst(done.filter(closes)).map((id) => `Closes ${id}`)
      : [];
  const results = [
    ...failedOnCommit(state).map(({ command }) => `- ${quote(command)} failed on a clean checkout of the commit`),
    ...[...checks, ...finalResults(state)].map(
      ({ command, passed }) => `- ${quote(command)} ${passed ? "passed" : "failed"}`,
    ),
    ...secretChecks(state).map(({ passed }) => `- A hidden check ${passed ? "passed" : "failed"}`),
  ];
  const remarks = [
    ...changedTests.map((path) => `- Tests were changed or removed in ${quote(path)}`),
    ...placeholders.map(({ path, line }) => `- A placeholder at ${quote(`${path}:${line}`)}`),
  ];
  const attention = (state.attention ?? []).map((note) => `- ${quote(describeAttention(note), LONGEST_NOTE)}`);
  const finished = isPushed ? headline(state, ending.outcome).toLowerCase() : "not all pushed";
  const open = state.tasks.filter(({ status }) => status === "open").length;
  return paragraphs(
    `## Ralph's run ${state.runId}: ${isFinished(ending.outcome) ? finished : `not complete (${ending.outcome})`}`,
    fenced(clip(forOthers(ending.reason.replace(WORKER_NAME, "a worker:"), state, env), LONGEST_REASON)),
    !isPushed && "The run's last commits are not on this branch yet.",
    section("The agent asks for your attention", attention, MOST_NOTES),
    section("Unproven", listed(true), MOST_UNPROVEN),
    section("Done", listed(false), MOST_TASKS),
    section("Blocked", state.tasks.filter(({ status }) => status === "blocked").map(line), MOST_TASKS),
    open > 0 && `Still open: ${count(open, "task")}.`,
    section(
      "Checks",
      results.length > 0 ? results : [`${describeNoChecks(state).replace("none", "None")}.`],
      MOST_CHECKS,
    ),
    awaitsHidden && AWAITS_HIDDEN,
    section("Worth a close look", remarks, MOST_CHECKS),
    `Spent: ${count(state.iterations, "iteration")}, ${duration(runTime(state, state.lastEventAt))}, ${describeSpend(spent(state))}.`,
    closing.join("\n"),
  );
}

/** Returns the tasks' ids. Gitea closes issues in the order named, and passes over one whose blocker is still open. */
function blockersFirst(tasks: TrackedTask[]): string[] {
  const unplaced = new Map(tasks.map((task) => [task.id, task.dependsOn]));
  const place = (id: string): string[] => {
    const blockers = unplaced.get(id) ?? [];
    return unplaced.delete(id) ? [...blockers.flatMap(place), id] : [];
  };
  return tasks.flatMap(({ id }) => place(id));
}

function section(heading: string, lines: string[], most: number): string | false {
  return lines.length > 0 && `### ${heading}\n\n${firstItems(lines, most)}`;
}

/**
 * Returns a pull request's description, with a part for each run on its branch. A rollback, or the latest run's checks,
 * can change what an earlier part should say and close, so every part is written again.
 */
export function withParts(body: string, earlier: State[], latest: Omit<Subject, "later" | "inherited">): string {
  const runs = [...earlier, latest.state];
  const subjects = runs.map(
    (state, at): Subject => ({
      ...latest,
      ...(state !== latest.state && { state, ending: shortEnding(state), isPushed: true }),
      later: runs.slice(at + 1),
      inherited: new Set(runs.slice(0, at).flatMap(({ tasks }) => tasks.flatMap((task) => task.closed?.task ?? []))),
    }),
  );
  return shortened(subjects.reduce(withPart, body));
}

/** Leaves the lists out of one part after another, the oldest first, until GitHub takes the text. `Closes` lines stay. */
function shortened(body: string): string {
  let excess = body.length - LONGEST.body;
  const fitted = body.replace(PART, (part) => {
    const short = excess > 0 ? part.replace(LISTS, "") : part;
    excess -= part.length - short.length;
    return short;
  });
  if (excess <= 0) return fitted;
  throw new UsageError(
    `Its description would have more than the ${count(LONGEST.body, "character")} that GitHub takes.`,
    "Shorten the description on GitHub.",
  );
}

/** Returns an earlier run's ending without what it said of pushes and trackers, which is out of date. */
function shortEnding(state: State): Ending {
  if (isUndelivered(state.ending) || state.ending?.outcome === "unproven") return completion(state);
  const { outcome, reason } = state.ending ?? { outcome: "cancelled", reason: "The run was interrupted." };
  return { outcome, reason: reason.replace(/\n.*/s, ""), next: "" };
}

function marksOf({ runId }: State): [string, string] {
  return [`<!-- ralph ${runId} -->`, `<!-- end of ralph ${runId} -->`];
}

export function hasPart({ body }: { body?: string | null | undefined }, state: State): boolean {
  return body?.includes(marksOf(state)[0]) ?? false;
}

/** Adds or replaces one run's part, and keeps what people wrote around it. */
function withPart(body: string, subject: Subject): string {
  const [opening, closing] = marksOf(subject.state);
  const part = [opening, descriptionOf(subject), closing].join("\n\n");
  const [start, end] = [body.indexOf(opening), body.lastIndexOf(closing)];
  if (start < 0 || end < start) return `${body}\n\n${part}`.trim();
  return body.slice(0, start) + part + body.slice(end + closing.length);
}

// A feed sends current state instead of changes, so a page that reconnects can neither miss nor repeat anything.

import { basename } from "node:path";
import { describeSpend } from "../../core/describe.ts";
import type { Activity } from "../../core/events.ts";
import { countLeft, leftToDo } from "../../core/left-to-do.ts";
import { type State, spentSoFar } from "../../core/state.ts";
import { withoutHeldWork } from "../../core/steering.ts";
import { assignedTask, countTasks, taskLabel } from "../../core/tasks.ts";
import { clip, count } from "../../core/text.ts";
import { readLessons } from "../../store/lessons.ts";
import { queuedRuns } from "../../store/queue.ts";
import type { StoredRun } from "../../store/runs.ts";
import { listProjects } from "../../system/home.ts";
import { ignoringErrors } from "../../system/ignore-errors.ts";
import { changesOf } from "../report/changes.ts";
import { tailOf } from "../report/details.ts";
import { reportOf } from "../report/report.ts";
import { requirementsOf } from "../report/requirements.ts";
import { runStatusOf } from "../report/run-status.ts";
import { higherLimitFor, offeredFor } from "./offers.ts";
import type { ListedRun, ListFeed, QueueRow, RunFeed } from "./protocol.ts";
import { describeProblem, listRecords, type RunRecord, type States } from "./records.ts";

/** The server polls a feed. The feed may leave out the fields that have not changed. */
export type Feed<Fields> = () => Promise<Partial<Fields>>;

const ACTIVITY_BYTES = 32_000;
const ACTIVITY_LINES = 5;

export function listFeed(home: string, states: States): Feed<ListFeed> {
  const rowOf = (record: RunRecord, all: RunRecord[]): ListedRun => {
    const { project, run } = record;
    try {
      return { project, run, ...summaryOf(states.of(record), states.beside(record, all)) };
    } catch (error) {
      const status = { headline: "Unreadable", tone: "plain", reason: describeProblem(error) } as const;
      return { project, run, root: "", startedAt: null, isLive: false, status, facts: "", needs: 0 };
    }
  };
  return async () => ({
    queue: listProjects(home).flatMap(queueOf),
    runs: listRecords(home).map((record, _, all) => rowOf(record, all)),
  });
}

function summaryOf(state: State, others: Iterable<State>): Omit<ListedRun, "project" | "run"> {
  const { done, open, blocked } = countTasks(withoutHeldWork(state).tasks);
  const total = done + open + blocked;
  const left = leftToDo(state, others);
  const facts = [
    total > 0 && `${done} of ${count(total, "task")}`,
    count(state.iterations, "iteration"),
    describeSpend({ ...spentSoFar(state), tokens: 0 }),
  ];
  return {
    root: state.input.root,
    startedAt: state.startedAt,
    isLive: state.phase === "running" || state.phase === "paused",
    status: runStatusOf(state, left, Date.now()),
    facts: facts.filter(Boolean).join(" · "),
    needs: countLeft(left),
  };
}

/** A damaged entry must not take the list of runs down. */
function queueOf(project: string): QueueRow[] {
  return (ignoringErrors(() => queuedRuns(project)) ?? []).map((run) => ({ ...run, project: basename(project) }));
}

export function runFeed(home: string, record: RunRecord, states: States): Feed<RunFeed> {
  let last: { version: string; run: StoredRun; files: string } | undefined;
  const liveParts = (run: StoredRun): Partial<RunFeed> => ({
    activity: latestActivity(run),
    queue: queueOf(run.project),
    lessons: readLessons(run.project),
  });
  const others = (): Iterable<State> => states.beside(record, listRecords(home));
  return async () => {
    try {
      const version = record.version();
      if (last?.version === version) return liveParts(last.run);
      const run = record.load();
      const { state } = run;
      const report = reportOf(run, Date.now(), { others: others() });
      // These parts are slow to read, and change only when the files or the tasks do.
      const files = JSON.stringify([state.files?.tree, state.accepted?.files.tree, state.tasks.length]);
      const slowParts = files !== last?.files && {
        changes: await changesOf(run),
        requirements: await requirementsOf(run),
      };
      last = { version, run, files };
      const offers = {
        offered: report.todo.isTakenOver && !run.holder ? [] : offeredFor(run),
        higherLimit: higherLimitFor(state),
      };
      return { problem: null, ...slowParts, ...offers, ...liveParts(run), report };
    } catch (error) {
      last = undefined;
      return { problem: describeProblem(error) };
    }
  };
}

function latestActivity({ folder, state }: StoredRun): RunFeed["activity"] {
  const lanes = Object.entries(state.lanes).map(([number, { current }]) => ({ lane: Number(number), current }));
  return [{ lane: null, current: state.current }, ...lanes].flatMap(({ lane, current }) => {
    if (!current || current.reply || current.interrupted) return [];
    const { text = "" } = tailOf(folder, `${current.folder}/activity.jsonl`, ACTIVITY_BYTES) ?? {};
    const lines = text.split("\n").flatMap(linesOf).slice(-ACTIVITY_LINES);
    const task = assignedTask(state.tasks, current.job);
    return {
      iteration: current.number,
      lane,
      task: task && taskLabel(task),
      lines: lines.map((line) => clip(line, 300)),
    };
  });
}

function linesOf(json: string): string[] {
  try {
    const activity: Activity = JSON.parse(json);
    if (activity.kind === "tool") return [`→ ${activity.name} ${activity.detail.split("\n")[0]}`];
    return activity.kind === "tool-result" ? [] : activity.text.split("\n").filter(Boolean);
  } catch {
    // The tail can begin, and end, in the middle of a line.
    return [];
  }
}

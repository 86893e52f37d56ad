// A feed sends current state instead of changes, so a page that reconnects can neither miss nor repeat anything.

import { describeSpend } from "../../core/describe.ts";
import type { Activity } from "../../core/events.ts";
import { handOvers } from "../../core/hand-over.ts";
import { needsOf } from "../../core/needs.ts";
import { unproven } from "../../core/proof.ts";
import { spentSoFar } from "../../core/state.ts";
import { countTasks } from "../../core/tasks.ts";
import { clip, count } from "../../core/text.ts";
import type { StoredRun } from "../../store/runs.ts";
import { changesOf, tailOf } from "../report/details.ts";
import { reportOf } from "../report/report.ts";
import { runStatusOf } from "../report/run-status.ts";
import { offeredFor } from "./actions.ts";
import type { ListedRun, ListFeed, RunFeed } from "./protocol.ts";
import { describeProblem, listRecords, type RunRecord } from "./records.ts";

/** The server polls a feed. The feed may leave out the fields that have not changed. */
export type Feed<Fields> = () => Promise<Partial<Fields>>;

const ACTIVITY_BYTES = 32_000;
const ACTIVITY_LINES = 5;

export function listFeed(home: string): Feed<ListFeed> {
  const known = new Map<string, { version: string; row: ListedRun }>();
  const rowOf = (record: RunRecord): ListedRun => {
    const { project, run } = record;
    const key = `${project}/${run}`;
    try {
      const version = record.version();
      const old = known.get(key);
      const row = old?.version === version ? old.row : { project, run, ...summaryOf(record.load()) };
      known.set(key, { version, row });
      return row;
    } catch (error) {
      const status = { headline: "Unreadable", tone: "plain", reason: describeProblem(error) } as const;
      return { project, run, root: "", startedAt: null, status, facts: "", needs: 0 };
    }
  };
  return async () => ({ runs: listRecords(home).map(rowOf) });
}

function summaryOf({ state }: StoredRun): Omit<ListedRun, "project" | "run"> {
  const { done, open, blocked } = countTasks(state.tasks);
  const total = done + open + blocked;
  const facts = [
    total > 0 && `${done} of ${count(total, "task")}`,
    count(state.iterations, "iteration"),
    describeSpend({ ...spentSoFar(state), tokens: 0 }),
  ];
  return {
    root: state.input.root,
    startedAt: state.startedAt,
    status: runStatusOf(state, Date.now()),
    facts: facts.filter(Boolean).join(" · "),
    needs: needsOf(state).length + handOvers(state).length + unproven(state).length,
  };
}

export function runFeed(record: RunRecord): Feed<RunFeed> {
  let last: { version: string; run: StoredRun } | undefined;
  return async () => {
    try {
      const version = record.version();
      if (last?.version === version) return { activity: latestActivity(last.run) };
      const run = record.load();
      const report = reportOf(run, Date.now());
      const hasChanged = !last || last.run.state.files?.tree !== run.state.files?.tree;
      const changes = hasChanged && { changes: await changesOf(run) };
      last = { version, run };
      return { problem: null, ...changes, offered: offeredFor(run), activity: latestActivity(run), report };
    } catch (error) {
      last = undefined;
      return { problem: describeProblem(error) };
    }
  };
}

function latestActivity({ folder, state }: StoredRun): RunFeed["activity"] {
  return [state, ...Object.values(state.lanes)].flatMap(({ current }) => {
    if (!current || current.reply || current.interrupted) return [];
    const { text = "" } = tailOf(folder, `${current.folder}/activity.jsonl`, ACTIVITY_BYTES) ?? {};
    const lines = text.split("\n").flatMap(linesOf).slice(-ACTIVITY_LINES);
    return lines.length > 0 ? { iteration: current.number, lines: lines.map((line) => clip(line, 300)) } : [];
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

import { relative } from "node:path";
import type { Evidence, Snapshot } from "../../core/events.ts";
import type { Objection } from "../../core/guard.ts";
import { commandOf } from "../../core/measures.ts";
import { required, type State } from "../../core/state.ts";
import type { Request } from "../../gates/guard/inquiry.ts";
import { type Inspection, inspect } from "../../gates/guard/inspect.ts";
import { pathMatcher } from "../../system/git/globs.ts";
import type { Run } from "../context.ts";
import { findLostTests } from "./lost-tests.ts";
import { tryEarlierTests } from "./red-tests.ts";

export interface Findings extends Inspection {
  /** What the guard was asked to compare. */
  request: Request;
}

interface Work {
  commands: string[];
  /** The task that the work is for. */
  subject: string | null;
}

/** Compares the files with the accepted ones. Where the guard is lifted it still looks, for the list of changed tests. */
export async function guardTests({ state, snapshots }: Run, now: Snapshot, work: Work): Promise<Findings> {
  const { settings, input, tasks, accepted } = state;
  const all = new Set([...work.commands, ...state.projectChecks, ...tasks.flatMap(({ check }) => check ?? [])]);
  const request: Request = {
    before: required(accepted, "accepted state").files.tree,
    after: now.tree,
    folder: relative(input.root, input.cwd),
    checks: [...all].map((key) => commandOf(key, settings.measures)),
    strict: settings.testGuard === "strict",
    ...liftedFor(state, work.subject),
  };
  const findings = await inspect(snapshots.git, request);
  // One check may take over another's work, but a measure's figure must come from its own command.
  for (const { command } of settings.testGuard !== "off" && findings.objections.length === 0 ? settings.measures : []) {
    const { objections } = await inspect(snapshots.git, { ...request, checks: [command] });
    findings.objections.push(...objections.filter(({ cause }) => cause === "check"));
  }
  return { ...findings, request };
}

/** A task's `tests: may change` frees the files that the task names, or the tests alone if it names none. */
function liftedFor(
  { settings, input, tasks }: State,
  subject: string | null,
): Pick<Request, "mayChange" | "freesTests"> {
  if (settings.testGuard === "off") return { mayChange: () => true };
  const task = tasks.find(({ id, testsMayChange }) => id === subject && testsMayChange);
  const files = task?.files.map((glob) => glob.replace(/\s+\([^()]*\)$/, "")) ?? [];
  const matchers = [settings.testsMayChange, files].map((globs) => pathMatcher(globs, input));
  return { mayChange: (path) => matchers.some((matches) => matches(path)), freesTests: task?.files.length === 0 };
}

/** Judges the checks' results, for work in whose files the guard has found nothing. */
export async function guardResults(
  run: Run,
  checked: Pick<Evidence, "files" | "checks">,
  findings: Findings,
): Promise<Objection[]> {
  if (run.state.settings.testGuard === "off") return [];
  const objection =
    (await tryEarlierTests(run, { ...checked, ...findings })) ?? (await findLostTests(run, checked.checks, findings));
  return objection ? [objection] : [];
}

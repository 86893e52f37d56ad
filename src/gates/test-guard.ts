import { relative } from "node:path";
import type { Snapshot } from "../core/events.ts";
import { commandOf } from "../core/measures.ts";
import { type Objection, TEST_GUARD_ADVICE } from "../core/objections.ts";
import type { Input } from "../core/settings.ts";
import { acceptedOf, type State } from "../core/state.ts";
import { shellQuote, some } from "../core/text.ts";
import { pathMatcher } from "../system/files/globs.ts";
import type { Git } from "../system/git/git.ts";
import type { Gate, GateContext } from "./gate.ts";
import type { GuardRequest } from "./guard/context.ts";
import { type Inspection, inspect } from "./guard/inspect.ts";
import { findLostTests } from "./guard-results/lost-tests.ts";
import { tryEarlierTests } from "./guard-results/red-tests.ts";
import { startTrial } from "./guard-results/trial.ts";

/** Test changes are what some work has done to the tests and the checks, as far as reading the files can tell. */
export interface TestChanges extends Inspection {
  request: GuardRequest;
}

const MOST_PATHS_NAMED = 3;
const RULES = {
  on: "It also refuses work that deletes, skips or weakens a test or a check, or that edits a failing test to make it pass.",
  strict: "You may add tests. It refuses work that changes or removes a test, or weakens a check.",
};

/** Refuses work that weakens a test or a check. `guard/` reads the files, and `guard-results/` the checks' results. */
export const testGuard: Gate = {
  instructions({ testGuard: mode }, task) {
    if (mode === "off") return [];
    if (!task?.testsMayChange) return [RULES[mode]];
    const freed = task.files.length > 0 ? "the files that it names" : "test files";
    return [RULES[mode], `For this task, that does not apply to ${freed}.`];
  },

  async beforeChecks({ state }, { tests, subject }) {
    return tests.objections.map((objection) => withAdvice(objection, state.input, subject));
  },

  async afterChecks(context, work) {
    const { settings, input } = context.state;
    // These trials run the checks again, which is wasted on work that is refused already.
    if (settings.testGuard === "off" || work.objections.length > 0) return [];
    const objection =
      (await tryEarlierTests(context, work)) ?? (await findLostTests(startTrial(context, work.tests), work.checks));
    if (!objection) return [];
    const marked = isOfTestsAlone(objection, work.tests) ? clearable(objection) : objection;
    return [withAdvice(marked, input, work.subject)];
  },
};

/** Compares the files with the accepted ones. It looks even where the guard is lifted, to list the changed tests. */
export async function inspectTests(
  { state, snapshots }: GateContext,
  { files, commands, subject }: { files: Snapshot; commands: string[]; subject: string | null },
  alsoFreed: string[] = [],
): Promise<TestChanges> {
  const { settings, input, tasks } = state;
  const own = tasks.flatMap(({ check }) => check ?? []);
  const all = new Set([...commands, ...state.projectChecks, ...settings.finalChecks, ...own]);
  const request: GuardRequest = {
    before: acceptedOf(state).files.tree,
    after: files.tree,
    folder: relative(input.root, input.cwd),
    checks: [...all].map((key) => commandOf(key, settings.measures)),
    strict: settings.testGuard === "strict",
    ...liftedFor(state, subject, alsoFreed),
  };
  const found = await inspect(snapshots.git, request);
  // One check may take over another's work, but a measure's figure must come from its own command.
  for (const { command } of settings.testGuard !== "off" && found.objections.length === 0 ? settings.measures : []) {
    const { objections } = await inspect(snapshots.git, { ...request, checks: [command] });
    found.objections.push(...objections.filter(({ cause }) => cause === "check"));
  }
  return { ...found, objections: await markClearable(snapshots.git, request, found), request };
}

/** An objection may be cleared if `tests: may change` would lift it. That frees no check and no runner's setting. */
async function markClearable(git: Git, request: GuardRequest, { objections }: Inspection): Promise<Objection[]> {
  if (request.strict || !objections.some(({ cause }) => cause === "test")) return objections;
  const firm = (await inspect(git, { ...request, freesTests: true })).objections.map(({ reason }) => reason);
  return objections.map((each) => (each.cause === "test" && !firm.includes(each.reason) ? clearable(each) : each));
}

/** Returns whether an objection to the checks' results comes of a change to the tests, and of none to their settings. */
function isOfTestsAlone({ paths }: Objection, { request, settings, testSide }: TestChanges): boolean {
  const changed = paths.length > 0 ? paths : testSide;
  return !request.strict && changed.length > 0 && !changed.some((path) => settings.includes(path));
}

function clearable(objection: Objection): Objection {
  return { ...objection, clearable: true };
}

/** A task's `tests: may change` frees the files that the task names, or the tests alone if it names none. */
function liftedFor(
  { settings, input, tasks }: State,
  subject: string | null,
  alsoFreed: string[],
): Pick<GuardRequest, "mayChange" | "freesTests"> {
  if (settings.testGuard === "off") return { mayChange: () => true };
  const task = tasks.find(({ id, testsMayChange }) => id === subject && testsMayChange);
  const files = task?.files.map((glob) => glob.replace(/\s+\([^()]*\)$/, "")) ?? [];
  const matchers = [settings.testsMayChange, files].map((globs) => pathMatcher(globs, input));
  const mayChange = (path: string): boolean => alsoFreed.includes(path) || matchers.some((matches) => matches(path));
  return { mayChange, freesTests: task?.files.length === 0 };
}

function withAdvice(objection: Objection, { root, cwd, tasksFile }: Input, task: string | null): Objection {
  const paths = objection.paths.map((path) => relative(cwd, `${root}/${path}`));
  const globs = paths.length > 0 && paths.length <= MOST_PATHS_NAMED ? paths : ["**"];
  const flags = globs.map((glob) => `--tests-may-change ${shellQuote(glob)}`).join(" ");
  const byField = `give the task "tests: may change", with ${some(globs)} in its "files:", and resume, or type `;
  const fix = `if that change is right, ${task !== null && tasksFile ? byField : ""}ralph resume ${flags}`;
  return { ...objection, advice: TEST_GUARD_ADVICE, fix };
}

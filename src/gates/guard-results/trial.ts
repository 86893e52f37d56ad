import { commandOf } from "../../core/measures.ts";
import type { GateContext } from "../gate.ts";
import { isRunner, runnersOf, type Step } from "../guard/checks/plan.ts";
import { type GuardContext, loadContext } from "../guard/context.ts";
import { isCode, isGenerated, languageOf, looksLikeTest, relativeTo } from "../guard/paths.ts";
import type { TestChanges } from "../test-guard.ts";

/** A trial runs checks on mixtures of the accepted files and the new ones, to learn why different tests run. */
export interface Trial extends GateContext {
  tests: TestChanges;
  /** These changed files may decide which tests run. They are split by whether the guard applies to them. */
  settings: { guarded: string[]; freed: string[] };
  /** Reads the two trees on the first call, since most work needs no second look at them. */
  read(): Promise<GuardContext>;
}

export type Side = "before" | "after";

const MAX_FILES_READ = 400;

export function startTrial(context: GateContext, tests: TestChanges): Trial {
  const { git, special } = context.snapshots;
  const { mayChange } = tests.request;
  const paths = tests.settings.filter((path) => !special.tasks.includes(path) && !special.tunable.includes(path));
  const settings = { guarded: paths.filter((path) => !mayChange(path)), freed: paths.filter(mayChange) };
  let loaded: Promise<GuardContext> | undefined;
  return { ...context, tests, settings, read: () => (loaded ??= loadContext(git, tests.request)) };
}

/** Makes a tree like `base`, with some paths as they are on one side of the work. */
export async function treeWith(
  { snapshots, tests }: Trial,
  base: string,
  side: Side,
  paths: string[],
): Promise<string> {
  const changes = (await snapshots.git.diff(base, tests.request[side])).filter(({ path }) => paths.includes(path));
  return snapshots.patchTree(base, changes);
}

export async function isLiftedEverywhere(trial: Trial): Promise<boolean> {
  const { trees, folder, mayChange } = await trial.read();
  return trees.before.paths.every((path) => relativeTo(folder, path) === null || mayChange(path));
}

export async function startsRunner(trial: Trial, check: string): Promise<boolean> {
  return (await trial.read()).after.plan.steps.some((step) => isRunner(step) && belongsTo(trial, [check], step));
}

/** Reads the titles of the tests that some checks should run. Where they start no known runner, file names decide. */
export async function declaredTests(
  trial: Trial,
  side: Side,
  checks: string[],
  isWanted: (path: string) => boolean = () => true,
): Promise<{ path: string; titles: string[] }[]> {
  const suite = (await trial.read())[side];
  const { plan } = suite;
  const isChosen = (step: Step): boolean => belongsTo(trial, checks, step);
  const hasRunner = plan.steps.some((step) => isRunner(step) && isChosen(step));
  const isRun = (path: string): boolean => suite.runs(path) && runnersOf(plan, path).some(isChosen);
  const isUsual = (path: string): boolean => looksLikeTest(path) || (languageOf(path) === "rust" && !isGenerated(path));
  const paths = plan.tree.paths.filter((path) => isCode(path) && (hasRunner ? isRun : isUsual)(path) && isWanted(path));
  const read = async (path: string): Promise<{ path: string; titles: string[] }> => {
    const running = (await suite.read(path)).tests.filter(({ kind, disabled }) => kind === "test" && !disabled);
    return { path, titles: running.map(({ title }) => title) };
  };
  return (await Promise.all(paths.slice(0, MAX_FILES_READ).map(read))).filter(({ titles }) => titles.length > 0);
}

function belongsTo({ state }: Trial, checks: string[], step: Step): boolean {
  return checks.some((check) => commandOf(check, state.settings.measures) === step.check);
}

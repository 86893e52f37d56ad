import { join, posix, relative } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import { type Bound, describeFigure, isWithinBounds, type Measure, measureKey } from "../../core/measures.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { shellQuote } from "../../core/text.ts";
import type { Git } from "../../system/git/git.ts";
import { type Plan, planOf, type Step } from "../guard/checks/plan.ts";
import { isProduct } from "../guard/checks/scope.ts";
import { COMPUTED } from "../guard/checks/shell-words.ts";
import { weakenings } from "../guard/checks/weakened.ts";
import { joinPath, languageOf, looksLikeTest, relativeTo } from "../guard/paths.ts";
import { openTrees, type Tree } from "../guard/tree.ts";
import { detect } from "../stacks/detect.ts";
import { blankMeasure, usersMeasureOf } from "./bound-measure.ts";
import { REPORT_HEADING } from "./coverage-reader.ts";
import { RUNNERS, type Runner } from "./runners.ts";
import { sourcesFor, sourcesIn } from "./sources.ts";

export interface Request {
  git: Git;
  input: Input;
  settings: Settings;
  /** The files are in this folder, which in a lane is not the user's. */
  cwd: string;
  /** The test runner is the one that the project's checks run, or else a task's own check. */
  checks: string[];
  ownCheck?: string | null | undefined;
  /** The `tree` is measured. The run began with the `start`, and the work that is being judged with `from`. */
  trees: { start: string; from: string; tree: string };
  /** The project's checks pass on these files, so a test that fails in the copy fails only for being there. */
  isGreen: boolean;
  measureTree(measure: Measure, tree: string): Promise<CheckResult>;
}

/** The text is a clause. It gives the figure with the bound, or says why there is none and what to do about that. */
export type Measurement =
  | { outcome: "holds" | "short"; text: string; key: string; details: string[] }
  | { outcome: "unmeasured" | "no-code"; text: string };

/** This command makes a plan read the settings of coverage.py, which no check need run. */
const COVERAGE_PY = "coverage run";

export async function measureCoverage(request: Request, bound: Bound): Promise<Measurement> {
  const { git, input, settings, trees } = request;
  const blank = blankMeasure(bound);
  const { before: start, after: tree } = await openTrees(git, trees.start, trees.tree);
  const unmeasured = (why: string): Measurement => {
    const text = `${measureKey(blank)} cannot be measured: ${why}`;
    const paths = tree.paths.flatMap((path) => relativeTo(relative(input.root, input.cwd), path) ?? []);
    // Rust keeps its tests inside the source.
    if (paths.some((path) => looksLikeTest(path) || languageOf(path) === "rust"))
      return { outcome: "unmeasured", text };
    if (!paths.some((path) => languageOf(path) && isProduct(path))) return { outcome: "no-code", text };
    const figure = describeFigure(blank, 0).replace(/\.$/, "");
    return { outcome: "short", text: figure, key: measureKey(blank), details: ["the project has no tests"] };
  };
  const users = usersMeasureOf(bound, settings.measures);
  const prepared = users
    ? { measure: { ...users, atLeast: blank.atLeast, above: blank.above }, runners: [] }
    : await prepare(request, bound, { start, tree });
  if (typeof prepared === "string") return unmeasured(prepared);

  const { measure, runners } = prepared;
  const result = await request.measureTree(measure, trees.tree);
  const { value = null, text = "" } = result.measure ?? {};
  if (value === null) {
    const install = runners.find(({ lack }) => lack.sign.test(result.excerpt))?.lack.install;
    const fault = text.replace(/^.*? was not measured: |\.$/g, "");
    return unmeasured(install ? `install ${install}` : users ? fault : `${fault}; ${addMeasure(bound)}`);
  }
  const holds = isWithinBounds(measure, value);
  if (!holds && request.isGreen && hasFailingTests(result))
    return unmeasured(`the tests fail in a copy of the project with coverage on; ${addMeasure(bound)}`);
  return {
    outcome: holds ? "holds" : "short",
    text: describeFigure(measure, value).replace(/\.$/, ""),
    key: measureKey(measure),
    details: users ? [] : result.excerpt.split("\n").slice(1),
  };
}

function addMeasure(bound: Bound): string {
  return `add a [[measure]] named "${blankMeasure(bound).name}" to ralph.config.toml`;
}

/** A runner also exits with an error for a threshold of the project's own, when every test has passed. */
function hasFailingTests({ exitCode, counts, tests }: CheckResult): boolean {
  return exitCode !== 0 && (!counts || counts.failed > 0 || Boolean(tests.unloaded?.length));
}

/** Resolves to the measure for a tree, or to the reason why there can be none. */
async function prepare(
  request: Request,
  bound: Bound,
  { start, tree }: { start: Tree; tree: Tree },
): Promise<{ measure: Measure; runners: Runner[] } | string> {
  const { git, input, cwd, trees } = request;
  const folder = relative(input.root, input.cwd);
  const { steps, checks } = await testSteps(request, tree, folder);
  const runs = steps.flatMap((step) => {
    const runner = RUNNERS.get(step.tool);
    return runner ? { step, runner } : [];
  });
  const languages = runs.flatMap(({ step }) => step.known?.language ?? []);
  const unknown = steps.find(
    ({ known }) => runs.length === 0 || (known?.language && !languages.includes(known.language)),
  );
  if (unknown) {
    const tool = unknown.tool === "cargo test" ? "install cargo-llvm-cov, and " : "";
    return `Ralph cannot get it from ${unknown.tool}; ${tool}${addMeasure(bound)}`;
  }
  const metric = bound.metric ?? runs[0]?.runner.metrics[0];
  if (runs.length === 0 || !metric)
    return `no check runs node --test, Vitest, Jest, pytest, unittest or go test; use one, or ${addMeasure(bound)}`;
  const unable = runs.find(({ runner }) => !runner.metrics.includes(metric));
  if (unable) return `${unable.step.tool} does not count ${metric}; ${addMeasure(bound)}`;

  const settingsIn = (each: Tree): Promise<Plan> => planOf(each, folder, [COVERAGE_PY]);
  const hidesCode = weakenings(await settingsIn(start), await settingsIn(tree)).length > 0;
  const all = await sourcesIn(tree, folder, languages, await planOf(start, folder, [...checks, COVERAGE_PY]));
  if (all.length === 0)
    return `Ralph finds no source file outside the tests, scripts and examples; ${addMeasure(bound)}`;
  const changed = (await git.changedPaths(trees.from, trees.tree)).flatMap((path) => relativeTo(folder, path) ?? []);
  const { sources, of } = sourcesFor(bound, all, changed);
  const commands = runs.map(async ({ step, runner }) => {
    const place = posix.relative(`/${folder}`, `/${step.folder}`) || ".";
    const own = sources.flatMap(({ path }) => relativeTo(step.folder, joinPath(folder, path)) ?? []);
    const run = { step, tree, home: join(cwd, place), metric, sources: own, hidesCode };
    return inReportFolder(step, place, await runner.commands(run));
  });
  const blank = blankMeasure(bound);
  const lines = Object.fromEntries(sources.map(({ path, lines }) => [path, lines]));
  const hidden = sources.filter(({ isHidden }) => isHidden).map(({ path }) => path);
  const measure: Measure = {
    ...blank,
    name: of ? `${blank.name} of ${of}` : blank.name,
    command: `failed=0; ${(await Promise.all(commands)).map((each) => `${each} || failed=$?; `).join("")}exit $failed`,
    reading: { kind: "coverage", metric, sources: lines, hidden },
  };
  return { measure, runners: runs.map(({ runner }) => runner) };
}

async function testSteps(request: Request, tree: Tree, folder: string): Promise<{ steps: Step[]; checks: string[] }> {
  const { checks: project, cwd, ownCheck } = request;
  for (const checks of [project, detect(cwd).checks, ownCheck ? [ownCheck] : []]) {
    const steps = (await planOf(tree, folder, checks)).steps.filter(({ role }) => role === "test");
    const distinct = new Map(steps.map((step) => [`${step.folder} ${step.words}`, step]));
    if (steps.length > 0) return { steps: [...distinct.values()], checks };
  }
  return { steps: [], checks: [] };
}

/** Returns a subshell that runs the tests with the step's variables, prints their report, and exits as they did. */
function inReportFolder({ variables }: Step, place: string, { test, print }: { test: string; print: string }): string {
  const exported = Object.entries(variables)
    .filter(([name, value]) => /^(?!PATH$)[a-z_]\w*$/i.test(name) && !COMPUTED.test(value))
    .map(([name, value]) => `export ${name}=${shellQuote(value)}`);
  const lines = [
    `cd ${shellQuote(`./${place}`)} && reports="$PWD/.coverage-report" && mkdir -p "$reports" || exit`,
    ...exported,
    test,
    "code=$?",
    `{ ${print}; } >"$reports/all" && echo && echo ${shellQuote(REPORT_HEADING + place)} && cat "$reports/all"`,
    "exit $code",
  ];
  return `(${lines.join("; ")})`;
}

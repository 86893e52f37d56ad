// These functions find the check that runs a test, and cut its run down to what a proof needs.
import { posix } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import { shellQuote } from "../../core/text.ts";
import { isRunner, type Plan, runnersOf, type Step } from "../guard/checks/plan.ts";
import { COMPUTED } from "../guard/checks/shell-words.ts";
import { redTestFiles } from "../guard/checks/test-runs.ts";
import { isAmong } from "../guard/names.ts";
import { folderOf, isCode, joinPath, languageOf, stem } from "../guard/paths.ts";
import { matches } from "../guard/patterns.ts";
import type { TaskWork } from "./work.ts";

const TEST_FILE = /(?:^|\/)test_[^/]*\.py$|_test\.(?:py|go)$|[._-](?:test|spec)\.[cm]?[jt]sx?$/;
const DECLARES_TEST = /^(?:describe|it|test)\(/m;
const RUST_TEST_FILE = /^((?:.*\/)?)tests\/[^/]+\.rs$/;
/** A plan keeps only the runner's own words, so what starts a Python runner is read from the check's text. */
const PYTHON_STARTER = /(?:\b(?:uv|poetry|pipenv|pdm|hatch) run )?(?:\S*python[\d.]* -m )?(?=pytest|unittest)/;
/** These runners give a script variables and a folder that a plan does not keep, so its steps cannot run without them. */
const NEEDS_RUNNER = /(?:^|&& )(?:just|task|deno task|composer) /;

function planFor({ guard }: TaskWork, { command }: CheckResult): Plan {
  const { plan } = guard.after;
  return { ...plan, steps: plan.steps.filter(({ check }) => check === command) };
}

/** Returns whether a check runs tests, as opposed to a linter, a build or a plain command. */
export function runsTests(work: TaskWork, check: CheckResult): boolean {
  const plan = planFor(work, check);
  const showsTests = check.counts !== undefined || check.tests.failed.length > 0;
  return !check.measure && (showsTests || plan.steps.some(isRunner) || redTestFiles(plan, check)(""));
}

export function hasRunnerFor(work: TaskWork, check: CheckResult, path: string): boolean {
  return planFor(work, check).steps.some((step) => isRunner(step) && step.known?.language === languageOf(path));
}

/** Lists the steps that can make a check fail, other than its tests. */
export function otherSteps(work: TaskWork, check: CheckResult): Step[] {
  return planFor(work, check).steps.filter(({ role, mustPass }) => mustPass && role !== "test");
}

/** Lists the work's files that a check runs as tests, or that the tests which it runs may read. */
export function testFilesRunBy(work: TaskWork, check: CheckResult): string[] {
  const plan = planFor(work, check);
  const names = (path: string): boolean =>
    plan.steps.some(({ folder, words, role, tool }) => {
      const started = role === "script" ? [tool] : isAmong(tool, "test [ [[ *grep ls wc") ? [] : words;
      return role !== "lint" && role !== "format" && started.some((word) => joinPath(folder, word) === path);
    }) ||
    (path.endsWith(".sh") && plan.sources.has(path) && check.command.includes(posix.basename(path)));
  const isTestRun = runsTests(work, check);
  const isFollowed = plan.steps.some((step) => isRunner(step) && step.known?.language);
  // Tests that are compiled first run under other paths, which the plan does not follow.
  const isBuiltFirst =
    plan.steps.some(emits) ||
    plan.steps.some(({ targets }) => targets.some((target) => /^(?:\.\/)?(?:dist|build|out|lib)\b/.test(target)));
  const holdsTests = (path: string): boolean => [...work.written, ...work.kept].some((test) => test.path === path);
  return work.testSide.filter((path) => {
    if (names(path)) return true;
    if (!isTestRun) return false;
    if (!holdsTests(path)) return !work.guard.groups.checks.includes(path);
    return !isFollowed || isBuiltFirst || (work.guard.after.runs(path) && runnersOf(plan, path).length > 0);
  });
}

/** Returns the check's command without its linters and type checks. A build stays, since the tests may need it. */
export function testCommand(work: TaskWork, check: CheckResult): string {
  const { steps } = planFor(work, check);
  const onlyReads = (step: Step): boolean => isAmong(step.role, "lint format types") && !emits(step);
  const needed = steps.filter((step) => !onlyReads(step) && step.role !== "coverage");
  const isPlain = needed.every(({ words }) => !words.some((word) => COMPUTED.test(word)));
  const isWhole = !steps.some(onlyReads) || !steps.some(isRunner) || !isPlain || NEEDS_RUNNER.test(check.command);
  const command = isWhole ? check.command : needed.map((step) => commandFor(step, work.guard.folder)).join(" && ");
  // An older test that fails must not keep the new ones from running.
  return command
    .replace(/\bcargo test\b(?!.*--no-fail-fast)/, "$& --no-fail-fast")
    .replace(/(?<=\b(?:pytest|jest|mocha|go test)\b[^&|;]*) (?:-x|--bail|-failfast)(?= -|$)/, "");
}

function emits({ tool, settings }: Step): boolean {
  return tool === "tsc" && !settings.isOn("noEmit");
}

function commandFor({ words, folder, variables, tool, check, known }: Step, top: string): string {
  const assigned = Object.entries(variables).filter(
    ([name, value]) => /^[A-Z_]\w*$/.test(name) && !COMPUTED.test(value),
  );
  const starter = known?.language === "python" ? (PYTHON_STARTER.exec(check)?.[0] ?? "python3 -m ") : "";
  // The shell expands a simple glob, and a runner expands one with `**`.
  const quote = (word: string): string => (/^[\w./*-]+$/.test(word) && !word.includes("**") ? word : shellQuote(word));
  return [
    `(PATH="$PWD/node_modules/.bin:$PATH" && cd ${shellQuote(posix.relative(`/${top}`, `/${folder}`) || ".")} &&`,
    'PATH="$PWD/node_modules/.bin:$PATH"',
    ...assigned.map(([name, value]) => `${name}=${shellQuote(value)}`),
    `${starter}${(starter ? [tool, ...words.slice(1)] : words).map(quote).join(" ")})`,
  ].join(" ");
}

/**
 * Lists the test files that a run of `wanted` can do without. A copy that lacks them runs only the wanted tests, whatever
 * scripts lie between the check and its runner.
 */
export async function otherTestFiles(work: TaskWork, check: CheckResult, wanted: string[]): Promise<string[]> {
  const plan = planFor(work, check);
  const texts = (await Promise.all(wanted.filter(isCode).map((path) => plan.tree.text(path)))).join("\n");
  const isNeeded = (path: string): boolean =>
    wanted.includes(path) ||
    // The test files of a Go package are compiled together.
    (languageOf(path) === "go" && wanted.some((each) => folderOf(each) === folderOf(path))) ||
    mayImport(texts, path) ||
    plan.steps.some(({ targets }) =>
      targets.some((target) => target.includes(stem(path)) || isOnlyMatch(target, path)),
    );
  // A runner fails on a glob that matches nothing, so a glob that has no wanted file keeps its own.
  const isOnlyMatch = (target: string, path: string): boolean =>
    target.includes("*") && matches(path, `**/${target}`) && !wanted.some((each) => matches(each, `**/${target}`));
  const others = plan.tree.paths.filter((path) => runnersOf(plan, path).some(isRunner) && !isNeeded(path));
  const isRemovable = async (path: string): Promise<boolean> => {
    if (TEST_FILE.test(path)) return true;
    if (languageOf(path) === "javascript") return DECLARES_TEST.test(await plan.tree.text(path));
    // A Rust file in `tests` may be named by the manifest, or may be what brings a wanted file in as a module.
    const crate = RUST_TEST_FILE.exec(path)?.[1];
    if (crate === undefined || wanted.some((each) => each.startsWith(`${crate}tests/`) && !RUST_TEST_FILE.test(each)))
      return false;
    return !(await plan.tree.text(`${crate}Cargo.toml`)).includes("[[test]]") && !check.command.includes("--test ");
  };
  const removable = await Promise.all(others.map(isRemovable));
  return others.filter((_, at) => removable[at]);
}

/** In JavaScript, a test file often has the name of the module that it tests, so its folder must be named too. */
function mayImport(text: string, path: string): boolean {
  const name = posix.basename(path).replace(/\.\w+$/, "");
  if (languageOf(path) !== "javascript" || TEST_FILE.test(path)) return text.includes(name);
  return [`"./${name}`, `'./${name}`, `${posix.basename(folderOf(path))}/${name}`].some((each) => text.includes(each));
}

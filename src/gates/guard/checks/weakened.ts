import { oneLine } from "../../../core/text.ts";
import { isAmong } from "../names.ts";
import { joinPath, servesTests, stem, VERIFIES } from "../paths.ts";
import { assertsStayOn } from "../tools/python-runners.ts";
import type { Tree } from "../tree.ts";
import { type Plan, runnersOf, type Step } from "./plan.ts";
import { plainOptions } from "./tool-options.ts";

const ASSERTING = "[ [[ test grep diff cmp";
const TASK_RUNNERS = "tox nox turbo nx lerna just task hatch rake cargo *test* *lint*";

const METRICS = ["lines", "branches", "functions", "statements"];

/** Describes each way in which the checks have become easier to pass. The files they run are judged elsewhere. */
export function weakenings(before: Plan, after: Plan): string[] {
  const [old, now] = [requiredSteps(before), requiredSteps(after)];
  const lost = old.flatMap((step) => {
    const description = lossOf(step, before, after);
    return description ? `the check \`${oneLine(step.check, 60)}\` ${description}` : [];
  });
  const loosened = now.flatMap((step) => loosenings(step, old, now, after.tree));
  return [...new Set([...lost, ...loosened, ...loweredThresholds(old, now)])];
}

function requiredSteps({ steps }: Plan): Step[] {
  return steps.filter(({ mustPass }) => mustPass);
}

function lossOf(step: Step, before: Plan, after: Plan): string | null {
  const name = `\`${step.role === "other" ? oneLine(step.words.join(" "), 60) : step.tool}\``;
  const same = after.steps.filter((other) => isSame(step, other));
  if (!matters(step, requiredSteps(before))) return null;
  if (same.length > 0 && !same.some(({ mustPass }) => mustPass)) return `no longer fails when ${name} does`;
  const stoppedDelegating = step.delegates && VERIFIES.test(step.tool) && same.some((other) => !other.delegates);
  if (stoppedDelegating) return `no longer fails when what ${name} runs does`;
  return isReplaced(step, before, after) ? null : `no longer runs ${name}`;
}

/** A step that is added beside the old ones takes nothing away, and nor does one of several that share the old job. */
function loosenings(step: Step, old: Step[], now: Step[], tree: Tree): string[] {
  const isSameTool = ({ tool, folder }: Step): boolean => tool === step.tool && folder === step.folder;
  const changed = (steps: Step[], others: Step[]): Step[] =>
    steps.filter((each) => isSameTool(each) && !others.some((other) => isUnchanged(each, other)));
  const lostRunner = old.some(({ role, tool }) => role === "test" && !now.some((other) => other.tool === tool));
  const isNewRunner = step.role === "test" && lostRunner && !old.some(isSameTool);
  const earlier = isNewRunner ? [{ ...step, ...plainOptions([]) }] : changed(old, now);
  const successors = changed(now, old);
  if (earlier.length === 0 || !successors.includes(step)) return [];
  const rules = step.role === "script" ? [assertsStayOn] : (step.known?.rules ?? []);
  const judge = (each: Step): string[] => rules.flatMap((rule) => rule(earlier, each, tree));
  return successors.every((each) => judge(each).length > 0)
    ? judge(step).map((description) => `${step.tool} ${description}`)
    : [];
}

/** A tool may be replaced, as long as something still verifies what it verified. */
function isReplaced(step: Step, before: Plan, after: Plan): boolean {
  const [old, now] = [requiredSteps(before), requiredSteps(after)];
  const wasRun = (path: string): boolean => before.tree.has(path) && runnersOf(before, path).includes(step);
  const fresh = now.filter((other) => !old.some((was) => was.tool === other.tool));
  const has = (...roles: Step["role"][]): boolean => now.some(({ role }) => roles.includes(role));
  if (!asserts(step) && now.some((other) => other.tool === step.tool)) return true;
  switch (step.role) {
    case "test":
    case "types":
    case "lint":
      return has(step.role) || fresh.some((other) => other.check === step.check && isOpaqueChecker(other, wasRun));
    case "format":
      return has("format", "lint");
    case "coverage":
      return true;
    case "script": {
      const path = joinPath(step.folder, step.tool);
      if (servesTests(path) && has("test")) return true;
      return fresh.some(
        (other) =>
          other.role !== "other" &&
          (!after.tree.has(path) || stem(other.tool) === stem(path) || other.role !== "script"),
      );
    }
    case "other": {
      const keepsCount = now.filter(asserts).length >= old.filter(asserts).length;
      if (asserts(step)) return keepsCount || fresh.some(({ role }) => role === "test");
      const doesWork = ({ words }: Step): boolean => !words.some((word) => isAmong(word, "-e -c --version"));
      return now.some((other) => other.check === step.check && doesWork(other));
    }
  }
}

/** A step that only prepares, such as a build before the tests, may be removed. */
function matters(step: Step, old: Step[]): boolean {
  if (step.role !== "script" && step.role !== "other") return true;
  if (asserts(step)) return step.tool === "grep" || !step.words.some((word) => isAmong(word, "-d -e -f -x -s"));
  return VERIFIES.test(step.words.join(" ")) || old.findLast(({ check }) => check === step.check) === step;
}

/** Returns whether a step may well run the tests, in a way that the guard cannot follow. */
function isOpaqueChecker({ role, tool, delegates, folder }: Step, isRun: (path: string) => boolean): boolean {
  if (role === "other") return isAmong(tool, TASK_RUNNERS) && tool !== "test" && !tool.includes("/");
  // Test files that are run one by one are judged by what they leave out.
  return role === "script" && (delegates === true || isRun(joinPath(folder, tool)));
}

function isSame(a: Step, b: Step): boolean {
  return a.tool === b.tool && a.folder === b.folder && a.targets.join() === b.targets.join();
}

function isUnchanged(a: Step, b: Step): boolean {
  const optionsOf = ({ settings, variables }: Step): string =>
    [settings, variables.PYTHONOPTIMIZE, variables.PYTHONWARNINGS].join();
  return isSame(a, b) && optionsOf(a) === optionsOf(b);
}

function asserts({ tool }: Step): boolean {
  return isAmong(tool, ASSERTING);
}

/** Coverage may be enforced by another step or tool than before, but not less of it. */
function loweredThresholds(old: Step[], now: Step[]): string[] {
  return METRICS.flatMap((metric) => {
    const highest = (steps: Step[]): number => Math.max(0, ...steps.map((step) => threshold(step, metric)));
    const [was, is] = [highest(old), highest(now)];
    if (is >= was) return [];
    return `the coverage threshold for ${metric} was ${is === 0 ? "switched off" : `lowered from ${was} to ${is}`}`;
  });
}

function threshold(step: Step, metric: string): number {
  // Flags come first among the settings, so they win over a config file.
  for (const { name, values } of step.settings.named(step.known?.thresholds?.(step) || "")) {
    if (name.endsWith("100") && values[0] !== "false") return 100;
    const measures = /fail.under$/.test(name) ? metric === "lines" : name.endsWith(metric);
    if (measures) return Number(values.at(-1)) || 0;
  }
  return 0;
}

import { oneLine } from "../../../core/text.ts";
import { isAmong } from "../names.ts";
import { servesTests, stem, within } from "../paths.ts";
import { assertsStayOn } from "../tools/python.ts";
import type { Tree } from "../tree.ts";
import { plainOrders } from "./orders.ts";
import type { Plan, Step } from "./plan.ts";
import { runnersOf } from "./reach.ts";
import { VERIFIES } from "./scripts.ts";
import { loweredThresholds } from "./thresholds.ts";

const ASSERTING = "[ [[ test grep diff cmp";
const TASK_RUNNERS = "tox nox turbo nx lerna just task hatch rake cargo *test* *lint*";

/** Each way in which the checks have become easier to pass, as a clause. Which test files they run is judged elsewhere. */
export function weakenings(before: Plan, after: Plan): string[] {
  const [old, now] = [gating(before), gating(after)];
  const lost = old.flatMap((step) => {
    const deed = lossOf(step, before, after);
    return deed ? `the check \`${oneLine(step.check, 60)}\` ${deed}` : [];
  });
  const loosened = now.flatMap((step) => loosenings(step, old, now, after.tree));
  return [...new Set([...lost, ...loosened, ...loweredThresholds(old, now)])];
}

function gating({ steps }: Plan): Step[] {
  return steps.filter(({ gates }) => gates);
}

function lossOf(step: Step, before: Plan, after: Plan): string | null {
  const name = `\`${step.role === "other" ? oneLine(step.words.join(" "), 60) : step.tool}\``;
  const same = after.steps.filter((other) => isSame(step, other));
  if (!matters(step, gating(before))) return null;
  if (same.length > 0 && !same.some(({ gates }) => gates)) return `no longer fails when ${name} does`;
  const isHollow = step.delegates && VERIFIES.test(step.tool) && same.some((other) => !other.delegates);
  if (isHollow) return `no longer fails when what ${name} runs does`;
  return isReplaced(step, before, after) ? null : `no longer runs ${name}`;
}

/** A step that is added beside the old ones takes nothing away, and nor does one of several that share the old job. */
function loosenings(step: Step, old: Step[], now: Step[], tree: Tree): string[] {
  const isAkin = ({ tool, folder }: Step): boolean => tool === step.tool && folder === step.folder;
  const changed = (steps: Step[], others: Step[]): Step[] =>
    steps.filter((each) => isAkin(each) && !others.some((other) => isUnchanged(each, other)));
  const lostRunner = old.some(({ role, tool }) => role === "test" && !now.some((other) => other.tool === tool));
  const isNewRunner = step.role === "test" && lostRunner && !old.some(isAkin);
  const earlier = isNewRunner ? [{ ...step, ...plainOrders([]) }] : changed(old, now);
  const successors = changed(now, old);
  if (earlier.length === 0 || !successors.includes(step)) return [];
  const rules = step.role === "script" ? [assertsStayOn] : (step.known?.rules ?? []);
  const judge = (each: Step): string[] => rules.flatMap((rule) => rule(earlier, each, tree));
  return successors.every((each) => judge(each).length > 0) ? judge(step).map((deed) => `${step.tool} ${deed}`) : [];
}

/** Tools come and go. What they verified must still be verified by something. */
function isReplaced(step: Step, before: Plan, after: Plan): boolean {
  const [old, now] = [gating(before), gating(after)];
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
      const path = within(step.folder, step.tool);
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

/** A step that only prepares, such as a build before the tests, may go. */
function matters(step: Step, old: Step[]): boolean {
  if (step.role !== "script" && step.role !== "other") return true;
  if (asserts(step)) return step.tool === "grep" || !step.words.some((word) => isAmong(word, "-d -e -f -x -s"));
  return VERIFIES.test(step.words.join(" ")) || old.findLast(({ check }) => check === step.check) === step;
}

/** Something that may well run the tests, in a way that cannot be followed. */
function isOpaqueChecker({ role, tool, delegates, folder }: Step, isRun: (path: string) => boolean): boolean {
  if (role === "other") return isAmong(tool, TASK_RUNNERS) && tool !== "test" && !tool.includes("/");
  // Test files that are run one by one are judged by what they leave out.
  return role === "script" && (delegates === true || isRun(within(folder, tool)));
}

function isSame(a: Step, b: Step): boolean {
  return a.tool === b.tool && a.folder === b.folder && a.targets.join() === b.targets.join();
}

function isUnchanged(a: Step, b: Step): boolean {
  const told = ({ settings, variables }: Step): string =>
    [settings, variables.PYTHONOPTIMIZE, variables.PYTHONWARNINGS].join();
  return isSame(a, b) && told(a) === told(b);
}

function asserts({ tool }: Step): boolean {
  return isAmong(tool, ASSERTING);
}

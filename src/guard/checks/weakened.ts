import { posix } from "node:path";
import { oneLine } from "../../core/text.ts";
import { servesTests, stem, within } from "../paths.ts";
import { floors } from "./floors.ts";
import { type Plan, type Step, VERIFIES } from "./plan.ts";
import { runnersOf } from "./reach.ts";
import { RULES } from "./rules.ts";

const ASSERTS = /^(?:\[\[?|test|grep|diff|cmp)$/;

/** Each way in which the checks have become easier to pass, as a clause. Which test files they run is judged elsewhere. */
export function weakenings(before: Plan, after: Plan): string[] {
  const gating = (plan: Plan): Step[] => plan.steps.filter(({ gates }) => gates);
  const [old, now] = [gating(before), gating(after)];
  const lost = old.flatMap((step) => {
    const remains = after.steps.some((other) => other.tool === step.tool && !other.gates && isSame(step, other));
    if (remains && !now.some((other) => isSame(step, other)) && matters(step, old))
      return says(step, `no longer fails when ${named(step)} does`);
    const isHollow =
      step.delegates && VERIFIES.test(step.tool) && now.some((other) => isSame(step, other) && !other.delegates);
    if (isHollow) return says(step, `no longer fails when what ${named(step)} runs does`);
    return isReplaced(step, old, now, before, after) ? [] : says(step, `no longer runs ${named(step)}`);
  });
  const loosened = now.flatMap((step) => {
    const sameTool = old.filter(({ tool, folder }) => tool === step.tool && folder === step.folder);
    // A step that is added beside the old ones takes nothing away.
    const replaced = sameTool.filter((was) => !now.some((other) => isUnchanged(was, other)));
    const switched =
      step.role === "test" &&
      old.some(({ role, tool }) => role === "test" && !now.some((other) => other.tool === tool));
    const earlier = sameTool.length === 0 && switched ? [{ ...step, targets: [], settings: new Map() }] : replaced;
    if (earlier.length === 0 || sameTool.some((was) => isUnchanged(was, step))) return [];
    const files = after.tree.paths
      .map((path) => (step.folder ? posix.relative(step.folder, path) : path))
      .filter((path) => !path.startsWith("../"));
    const judge = (each: Step): string[] => RULES[step.role].flatMap((rule) => rule(earlier, each, files));
    const siblings = now.filter(
      (other) =>
        other.tool === step.tool && other.folder === step.folder && !sameTool.some((was) => isUnchanged(was, other)),
    );
    return siblings.every((other) => judge(other).length > 0) ? judge(step).map((deed) => `${step.tool} ${deed}`) : [];
  });
  return [...new Set([...lost, ...loosened, ...loweredFloors(old, now)])];
}

function loweredFloors(old: Step[], now: Step[]): string[] {
  const highest = (steps: Step[], metric: string): number =>
    Math.max(0, ...steps.flatMap(floors).flatMap(([name, floor]) => (name === metric ? floor : [])));
  return old.flatMap(floors).flatMap(([metric]) => {
    const [was, is] = [highest(old, metric), highest(now, metric)];
    if (is >= was) return [];
    return `the coverage threshold for ${metric} was ${is === 0 ? "switched off" : `lowered from ${was} to ${is}`}`;
  });
}

/** Tools come and go. What they verified must still be verified by something. */
function isReplaced(step: Step, old: Step[], now: Step[], before: Plan, after: Plan): boolean {
  const wasRun = (path: string): boolean => before.tree.has(path) && runnersOf(before, path).includes(step);
  const fresh = now.filter((other) => !old.some((was) => was.tool === other.tool));
  const has = (...roles: Step["role"][]): boolean => now.some(({ role }) => roles.includes(role));
  if (!matters(step, old) || now.some((other) => other.tool === step.tool && !ASSERTS.test(step.tool))) return true;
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
      const count = (steps: Step[]): number => steps.filter(({ tool }) => ASSERTS.test(tool)).length;
      if (ASSERTS.test(step.tool)) return count(now) >= count(old) || fresh.some(({ role }) => role === "test");
      return now.some(
        (other) => other.check === step.check && !other.words.some((word) => /^(?:-[ec]|--version)$/.test(word)),
      );
    }
  }
}

/** A step that only prepares, such as a build before the tests, may go. */
function matters(step: Step, old: Step[]): boolean {
  if (step.role !== "script" && step.role !== "other") return true;
  if (ASSERTS.test(step.tool)) return !step.words.some((word) => /^-[defxs]$/.test(word)) || step.tool === "grep";
  return VERIFIES.test(step.words.join(" ")) || old.findLast(({ check }) => check === step.check) === step;
}

/** Something that may well run the tests, in a way that cannot be followed. */
function isOpaqueChecker({ role, tool, delegates, folder }: Step, isRun: (path: string) => boolean): boolean {
  if (role === "other")
    return /^(?:tox|nox|turbo|nx|lerna|just|task|hatch|rake)$|test|lint|^cargo$/.test(tool) && !/^test$|\//.test(tool);
  // Test files that are run one by one are judged by what they leave out.
  return role === "script" && (delegates === true || isRun(within(folder, tool)));
}

function isSame(a: Step, b: Step): boolean {
  return a.tool === b.tool && a.folder === b.folder && a.targets.join() === b.targets.join();
}

function isUnchanged(a: Step, b: Step): boolean {
  return isSame(a, b) && JSON.stringify([...a.settings]) === JSON.stringify([...b.settings]);
}

function named(step: Step): string {
  return `\`${step.role === "other" ? oneLine(step.words.join(" "), 60) : step.tool}\``;
}

function says({ check }: Step, deed: string): string {
  return `the check \`${oneLine(check, 60)}\` ${deed}`;
}

import { below, languageOf, looksLikeTest } from "../paths.ts";
import { covers, names } from "../patterns.ts";
import type { Collects } from "../tools/tool.ts";
import type { Tree } from "../tree.ts";
import type { Plan, Step } from "./plan.ts";

const collectors = new WeakMap<Step, Collects>();

/** The steps that run a file, by each runner's own rules. */
export function runnersOf({ steps, tree }: Plan, path: string): Step[] {
  return steps.filter((step) => {
    const local = below(step.folder, path);
    if (local === null) return false;
    if (step.role === "script") return names(step.tool, local);
    if (step.role !== "test" || languageOf(path) !== step.known?.language) return false;
    return !/^dist\/|(?:^|\/)node_modules\//.test(local) && collector(step, tree)(local);
  });
}

function collector(step: Step, tree: Tree): Collects {
  const collects = collectors.get(step) ?? step.known?.collects?.(step, tree) ?? byConvention(step);
  collectors.set(step, collects);
  return collects;
}

function byConvention({ targets }: Step): Collects {
  return (path) =>
    targets.length === 0
      ? looksLikeTest(path)
      : targets.some((target) => names(target, path) || (covers(target, path) && looksLikeTest(path)));
}

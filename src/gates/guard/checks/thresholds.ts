import type { Step } from "./plan.ts";

const METRICS = ["lines", "branches", "functions", "statements"];

/** Coverage may be enforced by another step or tool than before, but not less of it. */
export function loweredThresholds(old: Step[], now: Step[]): string[] {
  return METRICS.flatMap((metric) => {
    const highest = (steps: Step[]): number => Math.max(0, ...steps.map((step) => threshold(step, metric)));
    const [was, is] = [highest(old), highest(now)];
    if (is >= was) return [];
    return `the coverage threshold for ${metric} was ${is === 0 ? "switched off" : `lowered from ${was} to ${is}`}`;
  });
}

function threshold(step: Step, metric: string): number {
  // Flags come first, and they win.
  for (const { name, values } of step.settings.named(step.known?.thresholds?.(step) || "")) {
    if (name.endsWith("100") && values[0] !== "false") return 100;
    const measures = /fail.under$/.test(name) ? metric === "lines" : name.endsWith(metric);
    if (measures) return Number(values.at(-1)) || 0;
  }
  return 0;
}

import type { CheckResult, TestCounts } from "./checks.ts";

export function describeCounts({ passed, failed, skipped }: TestCounts): string {
  return [`${passed} passed`, failed > 0 && `${failed} failed`, skipped > 0 && `${skipped} skipped`]
    .filter(Boolean)
    .join(", ");
}

/** A measure's figure, or else the counts of tests. Empty when a check gives neither. */
export function describeFigures({ measure, counts }: CheckResult): string[] {
  if (measure) return measure.value === null ? [] : [String(Number(measure.value.toPrecision(6)))];
  return counts ? [describeCounts(counts)] : [];
}

import type { CheckResult, TestCounts } from "./checks.ts";
import { code, firstItems } from "./markdown.ts";
import type { Placeholder } from "./objections.ts";
import { oneLine, some } from "./text.ts";

const MOST_TESTS_NAMED = 6;

function describeCounts({ passed, failed, skipped }: TestCounts): string {
  return [`${passed} passed`, failed > 0 && `${failed} failed`, skipped > 0 && `${skipped} skipped`]
    .filter(Boolean)
    .join(", ");
}

/** Returns a measure's figure, or else the counts of tests. The list is empty if a check gives neither. */
export function describeFigures({ measure, counts }: CheckResult): string[] {
  if (measure) return measure.value === null ? [] : [String(Number(measure.value.toPrecision(6)))];
  return counts ? [describeCounts(counts)] : [];
}

/** Tells an agent how a check went, in a few sentences. */
export function describeResult(result: CheckResult): string {
  const { command, passed, timedOut, tests, counts, measure } = result;
  const how = passed ? "passed" : timedOut ? "timed out (a check must end by itself, with no watch mode)" : "failed";
  const named = (label: string, names: string[] = []): string | false => {
    const quoted = names.map((name) => code(oneLine(name, 100)));
    return quoted.length > 0 && `${label}: ${some(quoted, MOST_TESTS_NAMED)}.`;
  };
  const sentences = [
    `${code(oneLine(command, 100))} ${how}${counts ? ` (${describeCounts(counts)})` : ""}.`,
    // Only a pass needs the figure here, since a failure's excerpt opens with it.
    passed && measure && oneLine(measure.text, 200),
    named("Failing tests", tests.failed),
    named("Did not load", tests.unloaded),
  ];
  return sentences.filter(Boolean).join(" ");
}

export function describePlaceholders(placeholders: Placeholder[], most: number): string {
  const lines = placeholders.map(
    ({ path, line, text }) => `- ${oneLine(path, 100)}:${line}: ${code(oneLine(text, 80))}`,
  );
  return firstItems(lines, most);
}

import type { CheckResult } from "../../core/checks.ts";
import { describeCounts } from "../../core/figures.ts";
import type { Placeholder } from "../../core/guard.ts";
import { code, firstItems } from "../../core/markdown.ts";
import { oneLine, some } from "../../core/text.ts";

const MOST_TESTS_NAMED = 6;

/** How a check went, in a few sentences. */
export function describeResult(result: CheckResult): string {
  const { command, passed, timedOut, tests, counts, measure } = result;
  const how = passed ? "passed" : timedOut ? "timed out (a check must end by itself, with no watch mode)" : "failed";
  const named = (label: string, names: string[] = []): string | false => {
    const quoted = names.map((name) => code(oneLine(name, 100)));
    return quoted.length > 0 && `${label}: ${some(quoted, MOST_TESTS_NAMED)}.`;
  };
  const sentences = [
    `${code(oneLine(command, 100))} ${how}${counts ? ` (${describeCounts(counts)})` : ""}.`,
    // A failure's excerpt opens with the figure.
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

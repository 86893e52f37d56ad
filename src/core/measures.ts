/** A measure is a number that a command gives, with the bounds that it must keep. Only an objective may have no bound. */
export interface Measure {
  name: string;
  command: string;
  /** If the command writes this file, the number is read from there instead of from its output. */
  report: string | null;
  reading: Reading;
  atLeast: number | null;
  atMost: number | null;
  /** The number must be greater than `atLeast`, and not equal to it. */
  above?: true;
}

export type CoverageMetric = "lines" | "statements" | "branches" | "functions";

/** A bound is a least test coverage that the user states in words, in the prompt, the goal or a task. */
export interface Bound {
  percent: number;
  /** The coverage must be greater than the percentage, and not equal to it. */
  above?: true;
  /** With no metric, the runner's usual one counts. */
  metric?: CoverageMetric;
  /** These words may name the files that the bound is about. If none does, it is about the whole project. */
  of?: string[];
  /** The bound is about the files that the work changes. */
  ofChanges?: true;
  /** The text asks for nothing but its bounds, so reaching them is doing the task. */
  isWholeTask?: true;
}

export type Reading =
  /** A `pattern` captures the number in its group. A `count` is how many lines match. */
  | { kind: "pattern" | "count"; pattern: string }
  | { kind: "field"; path: string[] }
  | { kind: "last-line" }
  /**
   * The output holds coverage reports, of which only the `sources` count. Each has its number of lines, which are all
   * missed if no report has the file, or if it is `hidden` from the reports by a comment.
   */
  | { kind: "coverage"; metric: CoverageMetric; sources: Record<string, number>; hidden?: string[] }
  /** The number is the command's running time, in seconds. */
  | { kind: "time" };

/** Returns the name that a measure has among the checks, such as `coverage at least 80`. */
export function measureKey(measure: Measure): string {
  return `${measure.name} ${bounds(measure)}`.trimEnd();
}

export function measureOf(key: string, measures: readonly Measure[]): Measure | undefined {
  return measures.find((measure) => measureKey(measure) === key);
}

/** Returns the shell command behind a measure's key. Any other check is its own command. */
export function commandOf(key: string, measures: readonly Measure[]): string {
  return measureOf(key, measures)?.command ?? key;
}

export function isWithinBounds({ atLeast, atMost, above }: Measure, value: number): boolean {
  return !(above && value === atLeast) && value >= (atLeast ?? value) && value <= (atMost ?? value);
}

/** Gives the figure and the bound in one sentence. `fault` is why there is no figure, or why it does not count. */
export function describeFigure(measure: Measure, value: number | null, fault?: string): string {
  const { name } = measure;
  if (!bounds(measure)) return fault ? `${name} was not measured: ${fault}.` : `${name} is ${value}.`;
  if (value === null) return `${name} must be ${bounds(measure)}, and was not measured: ${fault}.`;
  const rounded = Number(value.toFixed(2));
  // Rounding must not carry a figure across its bound.
  const shown = isWithinBounds(measure, rounded) === isWithinBounds(measure, value) ? rounded : value;
  return `${name} is ${amount(measure, shown)}, and must be ${bounds(measure)}${fault ? `, but ${fault}` : ""}.`;
}

function bounds(measure: Measure): string {
  const sides = { [measure.above ? "above" : "at least"]: measure.atLeast, "at most": measure.atMost };
  return Object.entries(sides)
    .flatMap(([words, bound]) => (bound === null ? [] : `${words} ${amount(measure, bound)}`))
    .join(" and ");
}

function amount({ reading }: Measure, value: number): string {
  if (reading.kind === "coverage") return `${value}%`;
  return reading.kind === "time" ? `${value} s` : String(value);
}

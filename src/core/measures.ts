/** A number that a command gives, and the bounds that it must keep. At least one bound is set. */
export interface Measure {
  name: string;
  command: string;
  /** A file that the command writes, to be read in place of its output. */
  report: string | null;
  reading: Reading;
  atLeast: number | null;
  atMost: number | null;
}

export type Reading =
  /** The number in a regular expression's group, or how many lines match one. */
  | { kind: "pattern" | "count"; pattern: string }
  | { kind: "field"; path: string[] }
  /** The command's running time, in seconds. */
  | { kind: "time" };

/** What a measure goes by among the checks, as in `coverage at least 80`. */
export function measureKey(measure: Measure): string {
  return `${measure.name} ${bounds(measure)}`;
}

export function measureOf(key: string, measures: readonly Measure[]): Measure | undefined {
  return measures.find((measure) => measureKey(measure) === key);
}

/** The shell command behind a measure's key. Any other check is its own command. */
export function commandOf(key: string, measures: readonly Measure[]): string {
  return measureOf(key, measures)?.command ?? key;
}

export function isWithinBounds({ atLeast, atMost }: Measure, value: number): boolean {
  return value >= (atLeast ?? value) && value <= (atMost ?? value);
}

/** One sentence with the figure and the bound. `fault` is why there is no figure, or why it does not count. */
export function describeFigure(measure: Measure, value: number | null, fault?: string): string {
  const { name } = measure;
  if (value === null) return `${name} must be ${bounds(measure)}, and was not measured: ${fault}.`;
  const rounded = Number(value.toFixed(2));
  // Rounding must not carry a figure across its bound.
  const shown = isWithinBounds(measure, rounded) === isWithinBounds(measure, value) ? rounded : value;
  return `${name} is ${amount(measure, shown)}, and must be ${bounds(measure)}${fault ? `, but ${fault}` : ""}.`;
}

function bounds(measure: Measure): string {
  const sides = { "at least": measure.atLeast, "at most": measure.atMost };
  return Object.entries(sides)
    .flatMap(([words, bound]) => (bound === null ? [] : `${words} ${amount(measure, bound)}`))
    .join(" and ");
}

function amount({ reading }: Measure, value: number): string {
  return reading.kind === "time" ? `${value} s` : String(value);
}

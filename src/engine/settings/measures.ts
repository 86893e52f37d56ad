import { closest, distance } from "fastest-levenshtein";
import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import type { Measure, Reading } from "../../core/measures.ts";
import { NOT_BLANK } from "../../core/setting-kinds.ts";
import { inert, oneLine } from "../../core/text.ts";
import { OPTIONS } from "./options.ts";

const NAME = 'a name of up to 60 characters on one line, as in name = "coverage"';
const COMMAND = 'a shell command, as in command = "npm run coverage"';
const FIELD = 'the path to a number, as in field = "total.lines.pct"';
const READINGS = ["pattern", "count", "field", "time"] as const;

const text = (wanted: string): z.ZodString => z.string({ error: wanted }).regex(NOT_BLANK, wanted);
const expression = (example: string): z.ZodString => text(`a regular expression in single quotes, as in ${example}`);
const bound = z.number({ error: "a plain number with no quotes or unit, such as 80 for 80%, or 2 for 2 seconds" });

export const measureSchema = z.object({
  name: text(NAME)
    .trim()
    .max(60, NAME)
    .regex(/^\P{Cc}+$/u, NAME),
  command: text(COMMAND),
  report: text('the path of a file, as in report = "coverage.json"').optional(),
  pattern: expression(String.raw`pattern = 'Total: ([\d.]+)'`).optional(),
  count: expression("count = 'error TS'").optional(),
  field: z.union([text(FIELD), z.array(z.string()).min(1, FIELD)], { error: FIELD }).optional(),
  time: z.literal(true, { error: "time = true, with the seconds in at-most" }).optional(),
  "at-least": bound.optional(),
  "at-most": bound.optional(),
});
type Table = z.infer<typeof measureSchema>;
type Refuse = (cause: string, fix: string) => UsageError;

const KEYS = Object.keys(measureSchema.shape);

/** Reads the `[[measure]]` tables of the settings file. */
export function parseMeasures(tables: unknown): Measure[] {
  if (!Array.isArray(tables) || !tables.every(isTable)) {
    const cause = isTable(tables) ? "[measure] needs double brackets." : "measure cannot be set with = like that.";
    throw new UsageError(`In ralph.config.toml, ${cause}`, "Open each measure with a line [[measure]].");
  }
  const measures = tables.map(parseMeasure);
  const duplicate = measures.find(({ name }, at) => measures.findIndex((other) => other.name === name) < at);
  if (duplicate) {
    throw new UsageError(
      `ralph.config.toml has two measures named "${duplicate.name}".`,
      "Give each a name of its own.",
    );
  }
  return measures;
}

/** A measure with no bound could check nothing, so it must be the one that the run minimizes or maximizes. */
export function refuseUnbounded(measures: Measure[], objective: string | undefined): void {
  const idle = measures.find(({ name, atLeast, atMost }) => atLeast === null && atMost === null && name !== objective);
  if (idle)
    throw new UsageError(
      `Measure "${idle.name}" in ralph.config.toml has no bound.`,
      "Add at-least, at-most or both; or name it with --minimize or --maximize.",
    );
}

function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function parseMeasure(values: Record<string, unknown>, at: number): Measure {
  const label = typeof values.name === "string" && values.name.trim() ? `"${oneLine(values.name, 60)}"` : at + 1;
  const refuse: Refuse = (cause, fix) => new UsageError(`Measure ${label} in ralph.config.toml ${cause}.`, fix);
  const unknown = Object.keys(values).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) throw refuse(`has an unknown key, "${oneLine(unknown, 60)}"`, hint(unknown));

  const { data, error } = measureSchema.safeParse(values);
  if (!data) {
    const key = String(error.issues[0]?.path[0]);
    const value = values[key];
    const given = typeof value === "number" ? value : oneLine(JSON.stringify(value) ?? "", 60);
    throw refuse(
      key in values ? `cannot have ${key} = ${given}` : `has no ${key}`,
      `Give ${error.issues[0]?.message}.`,
    );
  }
  const { name, command, report = null, "at-least": atLeast = null, "at-most": atMost = null } = data;
  if (atLeast !== null && atMost !== null && atLeast > atMost) {
    throw refuse(`can never be at least ${atLeast} and at most ${atMost}`, "Swap the two, or leave one out.");
  }
  return { name: inert(name), command, report, reading: parseReading(data, refuse), atLeast, atMost };
}

function parseReading(table: Table, refuse: Refuse): Reading {
  const [kind, other] = READINGS.filter((reading) => table[reading] !== undefined);
  if (!kind) throw refuse("does not say how to read its number", "Add one of pattern, count, field or time = true.");
  if (other) throw refuse(`has both ${kind} and ${other}`, "Leave one of them out.");
  if (kind === "time") {
    if (table.report) throw refuse("has both time and report", "For a time in a report, use field or pattern.");
    return { kind };
  }
  if (kind === "field") {
    if (!table.report) throw refuse("has a field but no report", 'Name the JSON file, as in report = "out.json".');
    return { kind, path: typeof table.field === "string" ? table.field.split(".") : (table.field ?? []) };
  }

  const pattern = table[kind] ?? "";
  if (/[^\P{Cc}\t]/u.test(pattern)) {
    const fix = String.raw`Put it in single quotes, where \b stays as typed. It is matched against one line at a time.`;
    throw refuse(`has a line break or a control character in its ${kind}`, fix);
  }
  if (/^\/.+\/[gimsu]*$/.test(pattern)) {
    throw refuse(`has slashes around its ${kind}`, "Leave them out, or write [/] for a slash that is in the text.");
  }
  let groups: number;
  try {
    groups = (new RegExp(`${new RegExp(pattern).source}|`).exec("")?.length ?? 1) - 1;
  } catch (error) {
    const fix = "Write a JavaScript regular expression, with a backslash before a bracket that is in the text.";
    throw refuse(`has a bad ${kind}: ${oneLine((error as Error).message, 200)}`, fix);
  }
  if (kind === "pattern" && groups !== 1) {
    const fix = String.raw`Put ( ) around the number alone, as in 'Total: ([\d.]+)', and (?: ) around anything else.`;
    throw refuse(`has ${groups} groups in its pattern, and needs one`, fix);
  }
  return { kind, pattern };
}

function hint(key: string): string {
  if (Object.hasOwn(OPTIONS, key)) {
    return `Move ${key} above the first [[measure]]: every key below that line belongs to the table.`;
  }
  const typed = key.toLowerCase().slice(0, 100);
  const nearest = closest(typed, KEYS);
  return distance(typed, nearest) <= 2 ? `Did you mean "${nearest}"?` : `A measure's keys are ${KEYS.join(", ")}.`;
}

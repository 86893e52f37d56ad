// The JSON Schema of ralph.config.toml, made from the rows of the settings. `npm run generate` writes it.
import * as z from "zod";
import { InvalidValue } from "../src/core/setting-kinds.ts";
import { measureSchema } from "../src/engine/settings/measures.ts";
import { ALL_OPTIONS, OPTIONS } from "../src/engine/settings/options.ts";

const MEASURE_HELP = {
  name: "what the measure is called",
  command: "the shell command that gives the number",
  report: "a file that the command writes, to read in place of its output",
  pattern: "a regular expression with one group, around the number",
  count: "a regular expression: the number is how many lines match it",
  field: "the path to the number in a JSON report, with dots or as a list",
  time: "the number is the seconds that the command takes",
  "at-least": "the lowest number that passes",
  "at-most": "the highest number that passes",
};

const has = (...keys) => ({ required: keys });

export function settingsSchema() {
  const rows = ALL_OPTIONS.filter(({ hiddenFromAgent }) => !hiddenFromAgent);
  const settings = rows.map((row) => [row.name, { description: row.help, ...withNumbers(row) }]);
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "ralph.config.toml",
    type: "object",
    properties: { ...Object.fromEntries(settings), measure: measures() },
    additionalProperties: false,
    not: { anyOf: rows.filter(({ conflicts }) => conflicts).map(({ name, conflicts }) => bothOn(name, conflicts)) },
  };
  // Editors' validators are written in Rust, whose regular expressions have no \0.
  return JSON.parse(JSON.stringify(schema).replaceAll(String.raw`\\0`, String.raw`\\x00`));
}

/** An empty list and a switch that is false conflict with nothing. */
function bothOn(...names) {
  const conditions = names.flatMap((name) => {
    const { repeats, value } = OPTIONS[name];
    if (repeats) return [[name, { anyOf: [{ type: "string" }, { type: "array", minItems: 1 }] }]];
    return value ? [] : [[name, { enum: [true] }]];
  });
  return { ...has(...names), ...(conditions.length > 0 && { properties: Object.fromEntries(conditions) }) };
}

function measures() {
  const { properties, required } = z.toJSONSchema(measureSchema, { io: "input", target: "draft-7" });
  const described = Object.entries(properties).map(([key, json]) => [key, { description: MEASURE_HELP[key], ...json }]);
  return {
    description: "numbers that must stay within bounds, such as coverage",
    type: "array",
    items: {
      type: "object",
      properties: Object.fromEntries(described),
      required,
      additionalProperties: false,
      oneOf: [has("pattern"), has("count"), has("field"), has("time")],
      dependencies: { field: has("report"), time: { not: has("report") } },
    },
  };
}

/** A row's schema describes its text. The numbers that it also takes are found by trying them. */
function withNumbers({ schema, parse }) {
  const numbers = numbersIn((number) => {
    try {
      parse(number);
      return true;
    } catch (error) {
      if (error instanceof InvalidValue) return false;
      throw error;
    }
  });
  return numbers ? { anyOf: [numbers, schema] } : schema;
}

function numbersIn(takes) {
  if (!takes(1)) return takes(0) && { enum: [0] };
  if (takes(-1)) return { type: "number" };
  const minimum = takes(0) ? 0 : 1;
  let [most, tooMany] = [1, Number.MAX_SAFE_INTEGER];
  while (tooMany - most > 1) {
    const middle = most + Math.floor((tooMany - most) / 2);
    if (takes(middle)) most = middle;
    else tooMany = middle;
  }
  return takes(1.5)
    ? { type: "number", minimum, exclusiveMaximum: tooMany }
    : { type: "integer", minimum, maximum: most };
}

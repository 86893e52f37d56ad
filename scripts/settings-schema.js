// The JSON Schema of ralph.config.toml, made from the zod schemas that read it. `npm run generate` writes it.
import * as z from "zod";
import { measureSchema } from "../src/engine/settings/measures.ts";
import { OPTIONS } from "../src/engine/settings/options.ts";
import { shape } from "../src/engine/settings/schema.ts";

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
  const { "hidden-check": _flagOnly, ...settings } = shape;
  const someCheck = { anyOf: [{ type: "string" }, { type: "array", minItems: 1 }] };
  const conflicts = [
    has("agent", "agent-cmd"),
    has("model", "agent-cmd"),
    { ...has("check", "no-checks"), properties: { check: someCheck, "no-checks": { enum: [true] } } },
  ];
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "ralph.config.toml",
    type: "object",
    properties: { ...properties(settings, (key) => OPTIONS[key].help), measure: measures() },
    additionalProperties: false,
    not: { anyOf: conflicts },
  };
}

function measures() {
  return {
    description: "numbers that must stay within bounds, such as coverage",
    type: "array",
    items: {
      type: "object",
      properties: properties(measureSchema.shape, (key) => MEASURE_HELP[key]),
      required: convert(measureSchema).required,
      additionalProperties: false,
      anyOf: [has("at-least"), has("at-most")],
      oneOf: [has("pattern"), has("count"), has("field"), has("time")],
      dependencies: { field: has("report"), time: { not: has("report") } },
    },
  };
}

function properties(schemas, helpOf) {
  const entries = Object.entries(schemas).map(([key, schema]) => [key, { description: helpOf(key), ...forms(schema) }]);
  return Object.fromEntries(entries);
}

/** Zod describes a value as it is after `preprocess`, which also lets in one item for a list, and a number for text. */
function forms(schema) {
  const json = convert(schema);
  if (json.type === "array") return { anyOf: [json.items, json] };
  const numbers = json.type === "string" && numbersIn(schema);
  return numbers ? { anyOf: [numbers, json] } : json;
}

function numbersIn(schema) {
  const takes = (number) => schema.safeParse(number).success;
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

function convert(schema) {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: "input", target: "draft-7" });
  // Editors' validators are written in Rust, whose regular expressions have no \0.
  return JSON.parse(JSON.stringify(json).replaceAll(String.raw`\\0`, String.raw`\\x00`));
}

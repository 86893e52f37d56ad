import { existsSync } from "node:fs";
import { join } from "node:path";
import { closest, distance } from "fastest-levenshtein";
import { parse, TomlError } from "smol-toml";
import { UsageError } from "../../core/errors.ts";
import { withoutAddresses } from "../../core/notify-targets.ts";
import { oneLine } from "../../core/text.ts";
import { readTextFile, withoutBom } from "../../system/files/text-file.ts";
import { type Choices, parseChoices } from "./choices.ts";
import { parseMeasures } from "./measures.ts";
import { ALL_OPTIONS, OPTIONS } from "./options.ts";

export const CONFIG_FILE = "ralph.config.toml";

/** Each pattern finds a common mistake in a line of TOML, which the parser's own message would not explain. */
const COMMON_MISTAKES: [RegExp, string][] = [
  [/\r(?!$)/, "Its lines end in a bare carriage return. Save it with LF or CRLF line ends."],
  [/^\s*```/, "Remove the Markdown fence from around the settings."],
  [
    /^[^"'#]*[\u00a0\u3000\u200b\ufeff]/,
    "That line has a no-break or invisible space. Type it again with plain spaces.",
  ],
  [/^[^"'#]*[“”‘’]/, "Replace the curly quotes with straight ones."],
  [/=\s*(?:True|False|TRUE|FALSE|yes|no)\s*$/, "Write true or false, in lower case."],
  [/\\/, "A backslash in double quotes is an escape. Put the text in single quotes."],
];
const GENERAL_FIX = 'Write each key once, as in max-time = "2h", or for a list check = ["npm test", "npm run lint"].';

export function readConfigFile(cwd: string): Choices {
  const path = join(cwd, CONFIG_FILE);
  return existsSync(path) ? parseConfig(readTextFile(path, CONFIG_FILE)) : {};
}

export function parseConfig(text: string): Choices {
  const { measure, ...values } = parseToml(withoutBom(text));
  const unknown = Object.keys(values).find((key) => !Object.hasOwn(OPTIONS, key));
  if (unknown !== undefined)
    throw new UsageError(`${CONFIG_FILE} has an unknown key, "${withoutAddresses(unknown)}".`, hint(unknown));
  const hidden = ALL_OPTIONS.find(({ name, hiddenFromAgent }) => hiddenFromAgent && name in values);
  if (hidden) {
    throw new UsageError(
      `${hidden.name} cannot be set in ${CONFIG_FILE}, which the agent can read.`,
      `Remove it, and pass --${hidden.name} on the command line.`,
    );
  }
  const choices = parseChoices(values, (key) => `${key} in ${CONFIG_FILE}`);
  return measure === undefined ? choices : { ...choices, measure: parseMeasures(measure) };
}

function parseToml(text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const line = text.split("\n")[error.line - 1] ?? "";
    const [, fix = GENERAL_FIX] = COMMON_MISTAKES.find(([pattern]) => pattern.test(line)) ?? [];
    const shown = /^\W*notify\b/i.test(line) ? "notify = …" : oneLine(withoutAddresses(line), 80);
    throw new UsageError(`${CONFIG_FILE}, line ${error.line}: ${cause}, in: ${shown}`, fix);
  }
}

function hint(key: string): string {
  const typed = key.toLowerCase().replace(/^-+/, "").slice(0, 100);
  const nearest = closest(typed, [...Object.keys(OPTIONS), "measure"]);
  const isNear = distance(typed, nearest) <= Math.max(2, nearest.length / 4);
  return isNear
    ? `Did you mean "${nearest}"?`
    : "The keys are the flags in `ralph run --help`, with no [section] above them.";
}

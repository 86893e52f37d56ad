import { existsSync } from "node:fs";
import { join } from "node:path";
import { distance } from "fastest-levenshtein";
import { parse, TomlError } from "smol-toml";
import { UsageError } from "../core/errors.ts";
import { readTextFile, withoutBom } from "../workspace/text-file.ts";
import { OPTIONS } from "./options.ts";
import { type Choices, parseChoices } from "./schema.ts";

export const CONFIG_FILE = "ralph.config.toml";

export function readConfigFile(cwd: string): Choices {
  const path = join(cwd, CONFIG_FILE);
  if (!existsSync(path)) return {};
  const values = parseToml(withoutBom(readTextFile(path, CONFIG_FILE)));
  const unknown = Object.keys(values).find((key) => !Object.hasOwn(OPTIONS, key));
  if (unknown !== undefined) throw new UsageError(`${CONFIG_FILE} has an unknown key, "${unknown}".`, hint(unknown));
  return parseChoices(values, (key) => `${key} in ${CONFIG_FILE}`);
}

function parseToml(text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new UsageError(
      `${CONFIG_FILE}, line ${error.line}: ${cause}.`,
      'Write one `key = value` a line, with text in straight quotes: max-time = "2h".',
    );
  }
}

function hint(key: string): string {
  const typed = key.toLowerCase().replace(/^-+/, "").slice(0, 100);
  const [nearest = ""] = Object.keys(OPTIONS).toSorted((a, b) => distance(typed, a) - distance(typed, b));
  const isNear = distance(typed, nearest) <= Math.max(2, nearest.length / 4);
  return isNear
    ? `Did you mean "${nearest}"?`
    : "The keys are the flags in `ralph run --help`, with no [section] above them.";
}

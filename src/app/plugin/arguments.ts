import { closest, distance } from "fastest-levenshtein";
import { UsageError } from "../../core/errors.ts";
import { withoutAddresses } from "../../core/notify-targets.ts";
import type { Setting } from "../../core/setting-kinds.ts";
import { oneLine } from "../../core/text.ts";

export interface ParsedArguments {
  prompt: string | null;
  /** The flags have the same form as `Invocation.flags`. */
  flags: Record<string, unknown>;
}

type Specs = Record<string, Partial<Setting>>;

const QUOTES: Record<string, string> = { '"': '"', "'": "'", "“": "”", "‘": "’" };
/** This also matches a flag that has lost a dash, or whose dashes an editor has joined into one. */
const FLAG_START = "(?:--[a-zA-Z]|[-–—](?:max|completion)-[a-z])";
const FLAG = /^([-–—]+)([\w-]+)(=|\s+|$)/;
const VALUE = /^(?:"((?:\\.|[^"\\])*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’|([^\s"'“‘]\S*))(?:\s+|$)/s;
const CODE = /```.*?```|`[^`\n]*`/gs;
const IN_PROMPT = "If it is part of the prompt, put it in backticks, or the whole prompt in quotes.";

/** Splits the text after a slash command into a prompt, kept as typed, and the flags before or after it. */
export function parseArguments(text: string, specs: Specs): ParsedArguments {
  const flags: ParsedArguments["flags"] = {};
  const { prompt, rest, isQuoted } = takePrompt(takeFlags(text.trim(), specs, flags));
  const left = takeFlags(rest.trim(), specs, flags);
  // A push or a pull request cannot be taken back, so Ralph does not guess whether the word is a flag.
  const [, publishes] = /^\s*(--(?:push|pr))(?:\s|$)/.exec(rest) ?? [];
  if (publishes && !isQuoted) {
    throw new UsageError(
      `${publishes} may be a flag, or the end of the prompt.`,
      `Put the prompt in quotes, or the flag before it.`,
    );
  }
  if (left === "") return { prompt, flags };
  throw new UsageError(
    `"${oneLine(withoutAddresses(left), 40)}" comes after the flags, and belongs to none.`,
    'Put a value that has spaces in quotes, as in --check "npm test". A prompt that names a flag needs quotes too.',
  );
}

function takePrompt(text: string): { prompt: string | null; rest: string; isQuoted?: true } {
  if (text === "") return { prompt: null, rest: "" };
  const prose = text.replace(CODE, (code) => "x".repeat(code.length));
  const end = closingQuote(prose);
  if (end !== null) return { prompt: text.slice(1, end), rest: text.slice(end + 1), isQuoted: true };
  const start = prose.search(new RegExp(`\\s${FLAG_START}`));
  return start < 0 ? { prompt: text, rest: "" } : { prompt: text.slice(0, start).trimEnd(), rest: text.slice(start) };
}

/** Returns null unless the whole prompt is in quotes. A prompt that merely begins with a quotation does not count. */
function closingQuote(prose: string): number | null {
  const quote = QUOTES[prose.charAt(0)];
  if (!quote) return null;
  const length = prose.slice(1).search(new RegExp(`${quote}(?:$|\\s+${FLAG_START})`));
  const closesEarly = new RegExp(`^.[^${prose.charAt(0)}${quote}]*(?<![\\s\\\\])${quote}[\\s,.:;]`);
  return length < 0 || closesEarly.test(prose.slice(0, length + 1)) ? null : length + 1;
}

/** Adds the flags that open the text to `flags`, and returns what follows them. */
function takeFlags(text: string, specs: Specs, flags: ParsedArguments["flags"]): string {
  const startsWithFlag = new RegExp(`^${FLAG_START}`);
  let rest = text;
  while (startsWithFlag.test(rest)) {
    const [whole = "", dashes, name = "", joint] = FLAG.exec(rest) ?? [];
    const spec = dashes === "--" && Object.hasOwn(specs, name) ? specs[name] : undefined;
    if (!spec) throw unknownFlag(rest.split(/[\s=]/, 1)[0] ?? "", Object.keys(specs));
    rest = rest.slice(whole.length);
    if (!spec.value) {
      if (joint === "=") throw new UsageError(`--${name} takes no value.`, "Leave the value out.");
      flags[name] = true;
      continue;
    }
    const match = joint !== "=" && startsWithFlag.test(rest) ? null : VALUE.exec(rest);
    if (!match) throw new UsageError(`--${name} has no value.`, `Write --${name} ${spec.value}, and close any quote.`);
    const value = match[1]?.replace(/\\(["\\])/g, "$1") ?? match.slice(2).find((each) => each !== undefined);
    flags[name] = spec.repeats ? [flags[name] ?? [], value].flat() : value;
    rest = rest.slice(match[0].length);
  }
  return rest;
}

function unknownFlag(word: string, names: string[]): UsageError {
  const typed = word.replace(/^[-–—]+/, "").slice(0, 100);
  const nearest = closest(typed, names);
  const guess = distance(typed, nearest) <= Math.min(3, nearest.length / 2) ? `Did you mean --${nearest}? ` : "";
  return new UsageError(`There is no flag ${oneLine(word, 60)} here.`, guess + IN_PROMPT);
}

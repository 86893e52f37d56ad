import { hideCodeAndQuotes } from "./prose.ts";
import { collapse } from "./text.ts";

export interface PromiseRule {
  /** What the agent is asked to put in the promise tag. */
  text: string;
  /** The text also counts with no tag, as the message's last line. */
  bare: boolean;
  /** The text is a guess from the prompt's wording, so the default promise counts too. */
  guessed: boolean;
}

export interface Signals {
  promise: boolean;
  taskDone: boolean;
  blocked: boolean;
  question: string | null;
  /** The message seems to try for a signal, and gives none. */
  nearMiss: boolean;
}

export const RESERVED_SIGNALS = ["TASK_DONE", "BLOCKED"];
const DEFAULT_PROMISE = "COMPLETE";
const PROMISE_TAG = /<promise>([^<]*)<\/promise>/g;
const WHOLE_TAG = /^<promise>([^<]*)<\/promise>$/g;
const TAG_ALONE = /^[ \t\u00a0\u3000]*<promise>([^<]*)<\/promise>[ \t\u00a0\u3000]*$/gm;
const ASKED_WORD = new RegExp(
  [
    String.raw`(?:\b(?:[Oo]utput|[Pp]rint|OUTPUT|PRINT)\b(?: (?:exactly|only|just))?(?: the word)?|輸出|输出)`,
    "[ \\t\\u3000:：\"'`*“‘「『]*",
    String.raw`([A-Z][A-Z\d_-]*[A-Z\d])`,
    "[ \\t\\u3000\"'`*”’」』.!。！]*$",
  ].join(""),
  "gm",
);
/** A full stop that ends no sentence: an ellipsis, the number of a list item, or "e.g.". */
const FALSE_STOP = /\.\.$|^\d+\.$|\b(?:e\.g|i\.e)\.$/i;
/** As for `--completion-promise`. The promise is repeated in every prompt. */
const MAX_PROMISE = 150;

/** `texts` are the user's own files, the prompt first. */
export function choosePromise(flag: string | null, texts: string[]): PromiseRule {
  if (flag !== null) return { text: collapse(flag), bare: true, guessed: false };
  for (const text of texts) {
    const [tag, ...others] = promisesIn(text, PROMISE_TAG);
    if (tag) return { text: others.length > 0 ? DEFAULT_PROMISE : tag, bare: false, guessed: false };
    const word = promisesIn(text, ASKED_WORD).at(-1);
    if (word) return { text: word, bare: true, guessed: true };
  }
  return { text: DEFAULT_PROMISE, bare: false, guessed: false };
}

function promisesIn(text: string, pattern: RegExp): string[] {
  return [...new Set(textsOf(text, pattern))].filter(
    (promise) => promise && promise.length <= MAX_PROMISE && !RESERVED_SIGNALS.includes(promise),
  );
}

function textsOf(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), ([, inside = ""]) => collapse(inside));
}

/** Reads an agent's final message. */
export function readSignals(message: string, rule: PromiseRule): Signals {
  const text = message.replace(/\r\n?/g, "\n");
  const prose = hideCodeAndQuotes(text).trimEnd();
  const tags = [...textsOf(prose, TAG_ALONE), ...closingTag(prose)];
  const lastLine = collapse(prose.slice(prose.lastIndexOf("\n") + 1));

  const promise =
    tags.includes(rule.text) ||
    (rule.guessed && tags.includes(DEFAULT_PROMISE)) ||
    (rule.bare && lastLine === rule.text);
  const taskDone = tags.includes("TASK_DONE");
  const blocked = tags.includes("BLOCKED") || /^ {0,3}(?:\*\*)?BLOCKED(?![\w-])/m.test(prose);
  const question = readQuestion(text, prose);
  const tried = /<\/?promise|TASK_DONE/i.test(text) || lastLine.includes(rule.text);
  return { promise, taskDone, blocked, question, nearMiss: tried && !(promise || taskDone || blocked || question) };
}

/** The tag that ends the message after a finished sentence, if there is one. */
function closingTag(prose: string): string[] {
  const start = prose.lastIndexOf("<promise>");
  if (start < 0) return [];
  const before = prose.slice(prose.lastIndexOf("\n", start) + 1, start).trim();
  return /[.!。！]$/.test(before) && !FALSE_STOP.test(before) ? textsOf(prose.slice(start), WHOLE_TAG) : [];
}

function readQuestion(text: string, prose: string): string | null {
  const end = prose.indexOf("</question>");
  const start = end < 0 ? -1 : prose.lastIndexOf("<question>", end);
  return start < 0 ? null : text.slice(start + "<question>".length, end).trim() || null;
}

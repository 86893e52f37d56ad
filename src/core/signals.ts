import { hideCodeAndQuotes } from "./prose.ts";
import { collapse, DURATION, oneLine, parseDuration } from "./text.ts";

export interface PromiseRule {
  /** The agent is asked to put this text in the promise tag. */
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
  /** The agent asks `--every auto` to wait for this long. */
  waitMs?: number;
  /** The agent gives this reason why no test can show its task. */
  noTest?: string;
  /** The message seems to try for a signal, and gives none. */
  nearMiss: boolean;
}

export const RESERVED_SIGNALS = ["TASK_DONE", "BLOCKED"];
const DEFAULT_PROMISE = "COMPLETE";
const PROMISE_TAG = /<promise>([^<]*)<\/promise>/g;
const BLANKS = "[ \\t\\u00a0\\u3000]*";
const ASKED_WORD = new RegExp(
  [
    String.raw`(?:\b(?:[Oo]utput|[Pp]rint|OUTPUT|PRINT)\b(?: (?:exactly|only|just))?(?: the word)?|輸出|输出)`,
    "[ \\t\\u3000:：\"'`*“‘「『]*",
    String.raw`([A-Z][A-Z\d_-]*[A-Z\d])`,
    "[ \\t\\u3000\"'`*”’」』.!。！]*$",
  ].join(""),
  "gm",
);
/** These full stops end no sentence: an ellipsis, the number of a list item, and "e.g.". */
const FALSE_STOP = /\.\.$|^\d+\.$|\b(?:e\.g|i\.e)\.$/i;
/** The promise is repeated in every prompt, so its length is limited. */
export const MAX_PROMISE = 150;
const MAX_NO_TEST = 500;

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

/** Removes the promise tags, so that people can read the message. */
export function withoutPromises(text: string): string {
  return text.replace(PROMISE_TAG, "");
}

export function readSignals(message: string, rule: PromiseRule): Signals {
  const text = message.replace(/\r\n?/g, "\n");
  const prose = hideCodeAndQuotes(text).trimEnd();
  const tags = signalTags(prose, "promise");
  const lastLine = collapse(prose.slice(prose.lastIndexOf("\n") + 1));

  const promise =
    tags.includes(rule.text) ||
    (rule.guessed && tags.includes(DEFAULT_PROMISE)) ||
    (rule.bare && lastLine === rule.text);
  const taskDone = tags.includes("TASK_DONE");
  const blocked = tags.includes("BLOCKED") || /^ {0,3}(?:\*\*)?BLOCKED(?![\w-])/m.test(prose);
  const question = textInTag("question", text, prose);
  const noTest = textInTag("no-test", text, prose);
  const wait = signalTags(prose, "wait").findLast((time) => DURATION.test(time));
  const tried =
    /<\/?promise|TASK_DONE/i.test(text) || lastLine.includes(rule.text) || (!wait && text.includes("<wait>"));
  const nearMiss = tried && !(promise || taskDone || blocked || question);
  const optional = {
    ...(wait && { waitMs: parseDuration(wait) }),
    ...(noTest && { noTest: oneLine(noTest, MAX_NO_TEST) }),
  };
  return { promise, taskDone, blocked, question, ...optional, nearMiss };
}

/** Returns the text of each tag that stands alone on a line, or that ends the message after a finished sentence. */
function signalTags(prose: string, name: "promise" | "wait"): string[] {
  const tag = `<${name}>([^<]*)</${name}>`;
  const alone = textsOf(prose, new RegExp(`^${BLANKS}${tag}${BLANKS}$`, "gm"));
  const start = prose.lastIndexOf(`<${name}>`);
  if (start < 0) return alone;
  const before = prose.slice(prose.lastIndexOf("\n", start) + 1, start).trim();
  const endsSentence = /[.!。！]$/.test(before) && !FALSE_STOP.test(before);
  return endsSentence ? [...alone, ...textsOf(prose.slice(start), new RegExp(`^${tag}$`, "g"))] : alone;
}

/** The tag is looked for in the prose, and its text is taken from the message, so that code in it is kept. */
function textInTag(name: "question" | "no-test", text: string, prose: string): string | null {
  const end = prose.indexOf(`</${name}>`);
  const start = end < 0 ? -1 : prose.lastIndexOf(`<${name}>`, end);
  return start < 0 ? null : text.slice(start + `<${name}>`.length, end).trim() || null;
}

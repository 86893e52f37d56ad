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
const ASKED_WORD =
  /(?:\b(?:[Oo]utput|[Pp]rint|OUTPUT|PRINT)\b|輸出|输出)[ \t\u3000:："'`*“「『]*([A-Z][A-Z\d_-]*[A-Z\d])[ \t"'`*”」』.!。！]*$/gm;
/** Stands in for code and quotes, so that what is beside them does not seem to stand alone. */
const HIDDEN = "\ufffc";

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
  const found = [...text.matchAll(pattern)].map((match) => collapse(match[1] ?? ""));
  return [...new Set(found)].filter((promise) => promise && !RESERVED_SIGNALS.includes(promise));
}

/** Reads an agent's final message. */
export function readSignals(message: string, rule: PromiseRule): Signals {
  const text = message.replace(/\r\n?/g, "\n");
  const prose = hideCodeAndQuotes(text).trimEnd();
  const tags = standingTags(prose);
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

/** The tags that stand alone on a line, or that end the message after a finished sentence. */
function standingTags(prose: string): string[] {
  return [...prose.matchAll(PROMISE_TAG)].flatMap((match) => {
    const end = match.index + match[0].length;
    const lineEnd = prose.indexOf("\n", end);
    const before = prose.slice(prose.lastIndexOf("\n", match.index) + 1, match.index).trim();
    const after = prose.slice(end, lineEnd < 0 ? undefined : lineEnd).trim();
    const stands = before === "" ? after === "" : end === prose.length && /(?:(?<!\.)\.|[!。！])$/.test(before);
    return stands ? [collapse(match[1] ?? "")] : [];
  });
}

function readQuestion(text: string, prose: string): string | null {
  const end = prose.indexOf("</question>");
  const start = end < 0 ? -1 : prose.lastIndexOf("<question>", end);
  return start < 0 ? null : text.slice(start + "<question>".length, end).trim() || null;
}

/** Keeps every offset, so that a match in the result can be cut from the original. */
function hideCodeAndQuotes(text: string): string {
  const hide = (part: string): string => HIDDEN.repeat(part.length);
  let fence: string | null = null;
  let inParagraph = false;
  const lines = text.split("\n").map((line) => {
    if (fence !== null) {
      if (line.trim().startsWith(fence) && /^(?:`+|~+)$/.test(line.trim())) fence = null;
      return hide(line);
    }
    fence = /^\s*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1] ?? null;
    const hidden = fence !== null || /^\s*>/.test(line) || (!inParagraph && /^(?: {4}|\t)/.test(line));
    inParagraph = !hidden && line.trim() !== "";
    return hidden ? hide(line) : line;
  });
  return lines
    .join("\n")
    .replace(/(?<!`)(`+)(?!`)(?:[^\n]|\n(?!\n))*?(?<!`)\1(?!`)/g, hide)
    .replace(/<(pre|code|blockquote)>.*?<\/\1>/gs, hide);
}

import { hideCodeAndQuotes } from "./prose.ts";
import { clip, collapse, DURATION, inert, oneLine, parseDuration } from "./text.ts";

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
  /** The agent tells the next attempts at its task what is left, and what led nowhere. */
  handoff?: string;
  /** The agent has learnt these things about the project. Each is one line. */
  lessons?: string[];
  /** The agent gives this message for the commit of its work. It may have several lines. */
  commit?: string;
  /** Each of these begins with the number of a review thread, and says why the agent changed nothing for it. */
  disagreements?: string[];
  /** The agent wants a person to read this line. */
  attention?: string;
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
const MOST_LESSONS = 3;
/** A model that has nothing to say in an optional tag often fills it with one of these. */
const FILLER = /^(?:none|nothing|n\/a)?[\s.…-]*$/i;

type TextSignals = Partial<
  Pick<Signals, "question" | "noTest" | "handoff" | "lessons" | "commit" | "attention" | "disagreements">
>;

interface TextTag {
  /** A note is free text for a later reader, so nothing inside it is a signal. */
  isNote: boolean;
  /** Reads the tag's texts in a message: the first, and all of them in order. */
  read(first: string, all: string[]): TextSignals;
}

const TEXT_TAGS: Record<string, TextTag> = {
  question: { isNote: false, read: (question) => ({ question }) },
  "no-test": { isNote: false, read: (text) => ({ noTest: oneLine(text, 500) }) },
  handoff: { isNote: true, read: (_, all) => ({ handoff: clip(inert(all.join("\n")), 1500) }) },
  lesson: {
    isNote: true,
    read: (_, all) => ({ lessons: all.slice(0, MOST_LESSONS).map((each) => oneLine(each, 300)) }),
  },
  commit: { isNote: true, read: (first, all) => ({ commit: clip(inert(all.at(-1) ?? first), 2000) }) },
  disagree: { isNote: true, read: (_, all) => ({ disagreements: all.slice(0, 20).map((each) => clip(each, 1500)) }) },
  attention: { isNote: true, read: (_, all) => ({ attention: oneLine(all.join(" "), 500) }) },
};
const TEXT_TAG = new RegExp(`<(/?)(${Object.keys(TEXT_TAGS).join("|")})>`, "g");
const ANY_TAG = new RegExp(`<(/?(?:promise|wait|${Object.keys(TEXT_TAGS).join("|")}))>`, "gi");

/** An element is a text tag in a message. Its range includes the opening and the closing tag. */
interface Element {
  name: string;
  start: number;
  end: number;
  text: string;
}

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

/** Removes the promises, and the notes that go elsewhere. A handoff or a note for the user stays, without its tags. */
export function withoutTags(message: string): string {
  const text = message.replace(/\r\n?/g, "\n");
  const notes = elementsIn(text, hideCodeAndQuotes(text)).filter(({ name }) => TEXT_TAGS[name]?.isNote);
  const isKept = ({ name }: Element): boolean => name === "handoff" || name === "attention";
  return withoutPromises(replaceElements(text, notes, (note) => (isKept(note) ? note.text : "")));
}

/** Turns the brackets of Ralph's tags into square ones, so that an agent which copies the text gives no signal. */
export function defused(text: string): string {
  return text.replace(ANY_TAG, "[$1]");
}

/** Reads only the tags that hold text, which mean the same whatever the run's promise is. */
export function textSignalsIn(message: string): TextSignals {
  const text = message.replace(/\r\n?/g, "\n");
  return readTexts(elementsIn(text, hideCodeAndQuotes(text)));
}

export function readSignals(message: string, rule: PromiseRule): Signals {
  const text = message.replace(/\r\n?/g, "\n");
  const withNotes = hideCodeAndQuotes(text);
  const elements = elementsIn(text, withNotes);
  const notes = elements.filter(({ name }) => TEXT_TAGS[name]?.isNote);
  const prose = replaceElements(withNotes, notes, ({ start, end }) => " ".repeat(end - start)).trimEnd();
  const tags = signalTags(prose, "promise");
  const lastLine = collapse(prose.slice(prose.lastIndexOf("\n") + 1));

  const promise =
    tags.includes(rule.text) ||
    (rule.guessed && tags.includes(DEFAULT_PROMISE)) ||
    (rule.bare && lastLine === rule.text);
  const taskDone = tags.includes("TASK_DONE");
  const blocked = tags.includes("BLOCKED") || /^ {0,3}(?:\*\*)?BLOCKED(?![\w-])/m.test(prose);
  const { question = null, ...texts } = readTexts(elements);
  const wait = signalTags(prose, "wait").findLast((time) => DURATION.test(time));
  const tried =
    /<\/?promise|TASK_DONE/i.test(text) || lastLine.includes(rule.text) || (!wait && text.includes("<wait>"));
  const nearMiss = tried && !(promise || taskDone || blocked || question);
  return { promise, taskDone, blocked, question, ...(wait && { waitMs: parseDuration(wait) }), ...texts, nearMiss };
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

/**
 * The tags are looked for in the prose, and their text is taken from the message, so that code in it is kept. A closing
 * tag belongs to the nearest opening one, and an element inside a note is part of that note's text.
 */
function elementsIn(text: string, prose: string): Element[] {
  const opened = new Map<string, number>();
  const elements: Element[] = [];
  for (const { 0: tag, 1: slash, 2: name = "", index } of prose.matchAll(TEXT_TAG)) {
    const start = opened.get(name);
    if (!slash) opened.set(name, index);
    if (!slash || start === undefined) continue;
    opened.delete(name);
    if (TEXT_TAGS[name]?.isNote) {
      while ((elements.at(-1)?.start ?? -1) > start) elements.pop();
      for (const [other, at] of opened) if (at > start) opened.delete(other);
    }
    elements.push({ name, start, end: index + tag.length, text: text.slice(start + tag.length - 1, index).trim() });
  }
  return elements;
}

function readTexts(elements: Element[]): TextSignals {
  const signals: TextSignals = {};
  for (const [name, { isNote, read }] of Object.entries(TEXT_TAGS)) {
    const texts = elements.filter((each) => each.name === name).map(({ text }) => text);
    const all = [...new Set(texts)].filter((text) => (isNote ? !FILLER.test(inert(text)) : text !== ""));
    if (all[0]) Object.assign(signals, read(all[0], all));
  }
  return signals;
}

/** The elements must be in order, and must not overlap. */
function replaceElements(text: string, elements: Element[], replace: (element: Element) => string): string {
  const parts = elements.map((element, at) => text.slice(elements[at - 1]?.end, element.start) + replace(element));
  return parts.join("") + text.slice(elements.at(-1)?.end);
}

// Reads the bounds on test coverage out of a user's own words.
import type { Bound } from "../../core/measures.ts";
import { byId, type Task } from "../../core/tasks.ts";
import { collapse } from "../../core/text.ts";
import { type Kind, type Token, tokensOf } from "./words.ts";

const METRICS = ["branches", "functions", "statements", "lines"] as const;
const HAS_PERCENTAGE = /[%％]|per ?cent|pro[cz]ent|百分之/i;
/** The word for coverage may stand this many words before its percentage, or this many after it. */
const REACH = { before: 10, after: 5 };
const MOST_BOUNDS = 8;

const FENCED = /^[ \t]*(?:[-*+] )?(`{3,}|~{3,})[^`\n]*$[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))/gm;
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
/** A task's fields are for Ralph, and state no requirement. */
const FIELD =
  /^[\s*+"-]*(?:id|check|depends\w*|files|model|tests|gate|status|passes|priority)[*"]*:.*(?<!%.*)$|^[\s*+"-]*check[*"]*:.*/gm;
const ITEM_START = /^[ \t]*(?:(?:[-*+]|\d+[.)]|#+) +)+(?:\[.?\] +)?/gm;
const TASK_ID = /^\s*\**(?:[a-z]{1,5}-?|#)\d[\d.]*\**[.:]?\** (?!%)/;
/** Quoted words are a program's text or an example, unless they are one name or begin the sentence. */
const QUOTED = /(?<=\p{L} )"[^"\n]* [^"\n]*"|`[^`\n]*(?:["']|--)[^`\n]*`/gu;

const is = (token: Token | undefined, ...kinds: Kind[]): boolean => kinds.some((kind) => token?.kinds.includes(kind));
const has = (tokens: Token[], ...kinds: Kind[]): boolean => tokens.some((token) => is(token, ...kinds));

export function boundsIn(text: string): Bound[] {
  if (!HAS_PERCENTAGE.test(text)) return [];
  const all: Token[][] = [];
  for (const sentence of sentencesOf(text)) all.push(withSubject(tokensOf(sentence), all.at(-1) ?? []));
  const found = all.flatMap((tokens) => tokens.flatMap((_, at) => boundAt(tokens, at) ?? []));
  const names = found.flatMap(({ of = [] }) => of);
  const isWhole = !all
    .flat()
    .some((token) => is(token, "other", "shows", "otherKind", "insurance") && !names.includes(token.text));
  const distinct = new Map(found.map((bound) => [JSON.stringify(bound), bound]));
  return [...distinct.values()]
    .slice(0, MOST_BOUNDS)
    .map((bound) => (isWhole ? { ...bound, isWholeTask: true } : bound));
}

/** A `known` task whose text has lost its bounds gets an empty list, since a journal cannot store a field's removal. */
export function withBounds<T extends Task & { text: string }>(tasks: T[], known: readonly Task[] = []): T[] {
  const bounded = byId(known.filter(({ bounds }) => bounds));
  return tasks.map((task) => {
    const bounds = boundsIn(task.text);
    return bounds.length > 0 || bounded.has(task.id) ? { ...task, bounds } : task;
  });
}

export function mentionsCoverage(text: string): boolean {
  const tokens = tokensOf(text.toLowerCase().replace(/[-_]/g, " "));
  return (has(tokens, "coverage") || tokens.some((token) => token.text === "cov")) && !has(tokens, "otherKind");
}

/** "Raise it to 80%", or an item such as "lines: 90%", takes its subject from the sentence before. */
function withSubject(tokens: Token[], previous: Token[]): Token[] {
  if (!has(tokens, "percent") || has(tokens, "coverage", "other")) return tokens;
  const subject = has(previous, "percent") ? previous.filter((token) => is(token, "coverage", "otherKind")) : previous;
  return has(subject, "coverage") ? [...subject, ...tokens] : tokens;
}

function isCoverage(token: Token): boolean {
  return is(token, "coverage");
}

function sentencesOf(text: string): string[] {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\r\n?/g, "\n")
    .replace(FENCED, "\n")
    .replace(COMMENT, "")
    .replace(FIELD, "")
    .replace(QUOTED, "quoted")
    .replace(/^(?:> ?)+(?![ =]*\d)/gm, "")
    .replace(/^#.*/gm, "$&\n")
    .replace(ITEM_START, "\n\n")
    .replace(TASK_ID, "")
    .replace(/[-=]+>(?<!(?<![-=])=>)|→/g, " to ")
    .replaceAll("&gt;", ">")
    .replaceAll("’", "'")
    .split(/[.!?;](?=\s|$)|[。]|\n\s*\n/)
    .flatMap((sentence) => collapse(sentence) || []);
}

/** Returns the bound that the token at this place states, if it is a percentage that states one. */
function boundAt(tokens: Token[], at: number): Bound | null {
  if (!is(tokens[at], "percent")) return null;
  const percent = Number(/\d+(?:[.,]\d+)?/.exec(tokens[at]?.text ?? "")?.[0].replace(",", "."));
  const word = coverageWordFor(tokens, at);
  if (word < 0 || percent <= 0 || percent > 100 || has(tokens, "insurance")) return null;
  const [first, last] = [Math.min(word, at), Math.max(word, at)];
  const lead = lastClause(tokens.slice(0, first));
  const before = word < at ? [...lead, ...tokens.slice(word, at)] : lead;
  const own = before.slice(before.findLastIndex((token) => is(token, "percent")) + 1);
  const tail = firstClause(tokens.slice(last + 1));
  const after = firstClause(tokens.slice(at + 1));
  if (has([...lead.slice(-2), ...tokens.slice(first, last + 1), ...tail.slice(0, 3)], "otherKind")) return null;
  if (!isRequired(tokens, lastClause(own, 1), after)) return null;

  const sign = own.findLast((token) => is(token, "above", "atLeast", "below"));
  const above = is(sign, "above") && !has(after, "orMore") && percent < 100;
  const named = [
    ...(word < at ? [] : tokens.slice(at + 1, word)),
    ...after.slice(0, 1),
    ...lastClause(own, 1).toReversed(),
  ];
  const metric = [...named, ...(word > at ? [tokens[word], ...tail.slice(0, 2)] : [tokens[word], tokens[word - 1]])]
    .filter((token) => token && isBeside(tokens, token))
    .flatMap((token) => METRICS.filter((each) => is(token, each)))[0];
  return { percent, ...(above && { above }), ...(metric && { metric }), ...scopeOf(tokens, word, last + tail.length) };
}

/** Returns where the word for coverage is that a percentage belongs to, or -1. */
function coverageWordFor(tokens: Token[], at: number): number {
  const ahead = firstClause(tokens.slice(at + 1, at + 1 + REACH.after)).findIndex(isCoverage);
  const isJoined = tokens.slice(at + 1, at + ahead).every((token) => !is(token, "other", "must", "to"));
  if (ahead >= 0 && isJoined) return at + 1 + ahead;
  const word = tokens.slice(0, at).findLastIndex(isCoverage);
  const between = tokens.slice(word + 1, at);
  const gap = between.slice(between.findLastIndex((token) => is(token, "percent")) + 1);
  // In "coverage above 80% and uptime above 99%", a clause with a subject of its own is about something else.
  const changesSubject = has(between, "and", "percent") && has(lastClause(gap), "other");
  return word < 0 || gap.length > REACH.before || changesSubject ? -1 : word;
}

/** Tells a requirement from a report, a refusal, an upper limit, and what a program is to do with a figure. */
function isRequired(sentence: Token[], before: Token[], after: Token[]): boolean {
  if (has(before, "past") || (has(after, "report") && has(after, "not"))) return false;
  const isUpper = has(before, "below") || is(after[0], "below");
  if (isUpper || has(before, "not")) return isUpper && has(before, "not");
  if (has(sentence, "done")) return !has(before, "today") && !before.at(-1)?.text.match(/^(?:from|by)$/);
  if (has(before, "if") || has(before, "shows")) return false;
  const near = before.findLast((token) => is(token, "to", "report", "above", "atLeast"));
  if (is(near, "to")) return true;
  if (has([...before, ...after], "today")) return false;
  if (has(before, "above", "atLeast") || has(after, "orMore")) return true;
  return !has(after.slice(0, 1), "to") && (!near || (has(before, "must") && !/^(?:from|by)$/.test(near.text)));
}

/** In "the function has 90% coverage", the word names no metric, as it stands beside neither part of the bound. */
function isBeside(tokens: Token[], token: Token): boolean {
  const at = tokens.indexOf(token);
  const next = tokens.slice(at + 1).find((each) => !is(each, "above", "atLeast"));
  const [second, previous] = [tokens[at - 2], tokens[at - 1]];
  const isListed = is(previous, "and", "coverage") && is(next, "percent");
  const follows = is(previous, "percent") || (is(previous, "of") && is(second, "coverage", "percent"));
  return isCoverage(token) || is(tokens[at + 1], "coverage") || isListed || follows;
}

/** Finds what the coverage is of, as in "parser coverage", "coverage of src/parser.js" or "coverage for new code". */
function scopeOf(tokens: Token[], word: number, end: number): Pick<Bound, "of" | "ofChanges"> {
  const following = tokens.slice(word + 1, end + 1);
  const start = following.findIndex((token) => is(token, "of"));
  const named = [
    ...tokens.slice(Math.max(0, word - 1), word),
    ...(start < 0 ? [] : following.slice(start + 1, start + 4)),
  ];
  const of = named.filter((token) => is(token, "other") && token.text.length > 1).map(({ text }) => text);
  return { ...(of.length > 0 && { of }), ...(has(named, "changes") && { ofChanges: true }) };
}

/** Returns the words after the last comma or conjunction. The last `spared` words may be such a one themselves. */
function lastClause(tokens: Token[], spared = 0): Token[] {
  return tokens.slice(tokens.slice(0, tokens.length - spared).findLastIndex((token) => is(token, "and")) + 1);
}

function firstClause(tokens: Token[]): Token[] {
  const end = tokens.findIndex((token) => is(token, "and", "percent"));
  return end < 0 ? tokens : tokens.slice(0, end);
}

import { clip, collapse } from "../../core/text.ts";

export const MAX_TITLE = 500;
const MAX_SLUG = 40;
/** At most this many notes in one title are considered, whether they are new or were there from the start. */
const MOST_NOTES = 20;

const ID = String.raw`#\d+|\d+(?:\.\d+)+[a-z]?|[A-Z]{1,5}-?\d+(?:[.-]\d+)*[a-z]?`;
const WHOLE_ID = new RegExp(String.raw`^(?:${ID}|\d[\w.]*)$`);
const OWN_ID = new RegExp(
  [
    "^(?<emphasis>\\*\\*|__|~~|`)?",
    String.raw`\[?(?:(?:Task|task|TASK|Iteration(?= \d[\w.]*:)) (?<number>\d[\w.]*)|(?<id>${ID}|\d{1,3}(?=[.)] )))\]?[.:：)]?`,
    String.raw`(?<closed>\k<emphasis>)?(?:[:：] ?| |$|(?<=：))(?:[-–—:] )?(?<rest>.*)$`,
  ].join(""),
);
const STATUS_WORD = String.raw`(?:DONE|COMPLETED?|WIP|BLOCKED)\b`;
/** Matches the start of a note that follows a title. */
const NOTE = new RegExp(
  [
    String.raw` (?:[(\[|—→]|[-–]+ |[*_][(\p{L}]|# |<!--|//|[-=]>|${STATUS_WORD})`,
    String.raw` ?(?:[（【，：；。✓]|——|\p{Extended_Pictographic})`,
    "[;:,.!](?= |$)",
    // Chinese and Japanese put no space before a bracket.
    String.raw`(?<=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[(\[]`,
  ].join("|"),
  "gu",
);
const NOTE_BEFORE = new RegExp(String.raw`^(?:[(\[（【][^)\]）】]*[)\]）】]|${STATUS_WORD})[ :：–—-]*`);
/** Matches spec-kit's labels: `[P]` for "may run in parallel", and `[US1]` for "belongs to story 1". */
const LABELS = /^(?:\[(?:P|US-?\d+)\] ?)+(?=\S)/;
const LEADING_EMOJI = /^(?:[\p{Extended_Pictographic}✓ ]|\ufe0f)+/u;

/** Splits a task's first line into the id that its author gave it, if any, and its title. */
export function splitId(line: string): { ownId: string | null; title: string } {
  const text = clip(collapse(line), MAX_TITLE);
  const { emphasis = "", number, id, closed, rest } = OWN_ID.exec(text.replace(LEADING_EMOJI, ""))?.groups ?? {};
  const ownId = number?.replace(/\.$/, "") ?? id ?? null;
  return { ownId, title: ownId && rest ? (closed ? "" : emphasis) + rest.replace(LABELS, "") : text };
}

export function isOwnId(id: string): boolean {
  return WHOLE_ID.test(id);
}

/** Normalises a title for comparison, by dropping letter case, decoration and a full stop. */
export function normalTitle(title: string): string {
  return undecorated(title)
    .toLowerCase()
    .replace(/[.。]$/, "");
}

/** Returns the normalised titles that this one may have had before notes were added to it, the longest first. */
export function titleVariants(title: string): string[] {
  const whole = undecorated(title);
  return [...new Set([whole, whole.replace(NOTE_BEFORE, "")])].flatMap((text) => {
    const cuts = Array.from(text.matchAll(NOTE), ({ index }) => index).slice(0, MOST_NOTES);
    return [text.length, ...cuts.reverse()].map((end) => normalTitle(text.slice(0, end)));
  });
}

/** Makes an id from the first words of a title, up to any note. */
export function slug(title: string): string {
  const text = undecorated(title);
  // A colon or a comma is more often part of a title, as in "Epic: Search", than the start of a note.
  const noteAt = [...text.matchAll(NOTE)].find((note) => note.index > 0 && !/[:,：，]/.test(note[0]))?.index;
  const letters = [...(words(text.slice(0, noteAt)) || words(text) || "task")];
  const short = letters.slice(0, MAX_SLUG + 1).join("");
  return (letters.length > MAX_SLUG ? short.replace(/ \S*$|.$/u, "") : short).replaceAll(" ", "-");
}

function undecorated(title: string): string {
  return collapse(title.normalize().replace(/\*\*|~~|`/g, "")).replace(LEADING_EMOJI, "") || title;
}

function words(text: string): string {
  return text
    .toLowerCase()
    .replace(/(?:[^\p{L}\p{M}\p{N}]|\ufe0f)+/gu, " ")
    .trim();
}

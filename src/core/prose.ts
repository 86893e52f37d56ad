/** This character replaces code and quotes, so that what is beside them does not seem to stand alone. */
const HIDDEN = "\ufffc";
const LINE_START = /^\s*(?:(?:[-*+]|\d+[.)]) +)?/;

type Range = [start: number, end: number];

/** Every offset stays the same, so a match in the result can be cut from the original. Lines must end in `\n`. */
export function hideCodeAndQuotes(text: string): string {
  const paragraphs = hideBlocks(text).split("\n\n");
  const prose = paragraphs.map((paragraph) => hideRanges(paragraph, codeSpans(paragraph))).join("\n\n");
  return hideRanges(prose, htmlElements(prose));
}

function hideBlocks(text: string): string {
  let fence: string | null = null;
  let inParagraph = false;
  const lines = text.split("\n").map((line) => {
    const trimmed = line.trim();
    if (fence !== null) {
      if (trimmed.startsWith(fence) && /^(?:`+|~+)$/.test(trimmed)) fence = null;
      return HIDDEN.repeat(line.length);
    }
    const content = line.replace(LINE_START, "");
    fence = openingFence(content);
    const hidden = fence !== null || content.startsWith(">") || (!inParagraph && /^(?: {4}|\t)/.test(line));
    inParagraph = !hidden && trimmed !== "";
    return hidden ? HIDDEN.repeat(line.length) : line;
  });
  return lines.join("\n");
}

function openingFence(content: string): string | null {
  const run = /^(?:`+|~+)/.exec(content)?.[0] ?? "";
  const isCodeSpan = run.startsWith("`") && content.includes("`", run.length);
  return run.length >= 3 && !isCodeSpan ? run : null;
}

/** A run of backticks opens a span, which the next run of the same length closes. */
function codeSpans(paragraph: string): Range[] {
  const runs = Array.from(paragraph.matchAll(/`+/g), (run) => ({ kind: run[0], at: run.index, length: run[0].length }));
  return pairUp(runs.map((run) => ({ ...run, opens: true, closes: true })));
}

function htmlElements(text: string): Range[] {
  const tags = Array.from(text.matchAll(/<(\/?)(pre|code|blockquote)(?: [^<>]*)?>/g), (tag) => {
    const [{ length }, slash, kind = ""] = tag;
    return { kind, at: tag.index, length, opens: !slash, closes: Boolean(slash) };
  });
  return pairUp(tags);
}

interface Delimiter {
  kind: string;
  at: number;
  length: number;
  opens: boolean;
  closes: boolean;
}

/**
 * Pairs each opener with the next closer of its kind. A lazy pattern would search to the end for every unclosed one.
 */
function pairUp(delimiters: Delimiter[]): Range[] {
  const nextEnd = new Map<string, number>();
  const candidates: Range[] = [];
  for (const { kind, at, length, opens, closes } of delimiters.toReversed()) {
    const end = nextEnd.get(kind);
    if (opens && end !== undefined) candidates.push([at, end]);
    if (closes) nextEnd.set(kind, at + length);
  }
  const ranges: Range[] = [];
  for (const range of candidates.reverse()) if (range[0] >= (ranges.at(-1)?.[1] ?? 0)) ranges.push(range);
  return ranges;
}

function hideRanges(text: string, ranges: Range[]): string {
  const parts = ranges.map(([start, end], at) => text.slice(ranges[at - 1]?.[1], start) + HIDDEN.repeat(end - start));
  return parts.join("") + text.slice(ranges.at(-1)?.[1]);
}

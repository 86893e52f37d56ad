import markdownIt, { type StateBlock, type Token } from "markdown-it";
import { count } from "../../core/text.ts";
import { findBox } from "../common/boxes.ts";
import { LIMITS, OverLimit } from "../common/limits.ts";

/** Matches a quoted line, or a tag that does not open a comment or `<pre>`. */
const QUOTE_OR_TAG = /^(?:>|<(?!pre\b)\/?[a-z])/i;

// At its own limit on nesting the parser drops the rest of the file, so `checkLimits` must object first.
const parser = markdownIt({ html: true, maxNesting: Number.POSITIVE_INFINITY }).disable(["reference", "table"]);
parser.core.ruler.enableOnly(["normalize", "block"]);
parser.block.ruler.before("code", "limits", checkLimits);
parser.block.ruler.at("blockquote", skipLine, { alt: ["paragraph", "list"] });

/** Parses a file's blocks by CommonMark's rules, except where people who write task lists mean something else. */
export function blockTokens(lines: string[]): Token[] {
  if (lines.length > LIMITS.lines) throw new OverLimit(`has more than ${count(LIMITS.lines, "line")}`);
  return parser.parse(lines.map(withPlainBullet).join(""), {});
}

/**
 * Lets `-[ ]` be an item, `14. [ ]` follow a paragraph, and two spaces nest an item under `1. [ ]`. An indent of
 * no-break or ideographic spaces becomes one of spaces, and so does a no-break space after a heading's hashes.
 */
function withPlainBullet(line: string): string {
  const spaced = line
    .replace(/^(#{1,6})\u00a0/, "$1 ")
    .replace(/^[ \t\u00a0\u3000]+/, (indent) => indent.replaceAll("\u00a0", " ").replaceAll("\u3000", "  "));
  return spaced.replace(findBox(line, 0) ? /^([ \t]*)(?:[-*+]|\d+[.)])\s*(?=\[)/ : /^([ \t]*)[-*+]\u00a0/, "$1- ");
}

/**
 * Skips quotes and tags. Nothing in a quote matters here, and the parser's own rule for quotes can take quadratic time.
 * A tag such as `<details>` would hide the lines after it.
 */
function skipLine(state: StateBlock, line: number, _end: number, silent: boolean): boolean {
  const start = (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
  if (!QUOTE_OR_TAG.test(state.src.slice(start, start + 5))) return false;
  if (!silent) state.line = line + 1;
  return true;
}

function checkLimits(state: StateBlock, line: number): boolean {
  if (state.level > 2 * LIMITS.listDepth) {
    throw new OverLimit(`nests lists more than ${LIMITS.listDepth} deep, on line ${line + 1}`);
  }
  if (state.tokens.length > LIMITS.tokens) throw new OverLimit("has too many list items and paragraphs");
  return false;
}

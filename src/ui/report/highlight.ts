// The library's markup is turned into plain tokens here, so that no page ever inserts HTML that came from a file.
import hljs from "highlight.js/lib/common";
import { inert } from "../../core/text.ts";
import type { DiffLine, FileDiff, Token } from "./model.ts";

/** Some grammars are slow on minified code, which colours would not make readable either. */
const LONGEST_LINE = 1000;
const MARKUP = /<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g;
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };
/** Each class of the page's style sheet colours these scopes of the library's. */
const CLASSES = {
  keyword: ["keyword", "doctag", "selector-tag", "name", "meta", "bullet"],
  string: ["string", "regexp", "link", "code"],
  value: ["number", "literal", "symbol", "attr", "attribute", "variable", "built_in"],
  name: ["title", "type", "section", "selector-class", "selector-id"],
  comment: ["comment", "quote"],
  plain: ["subst"],
};
const CLASS_OF = new Map<string, string>(
  Object.entries(CLASSES).flatMap(([name, scopes]) => scopes.map((scope) => [`hljs-${scope}`, name] as const)),
);

/** Returns the file with tokens on its lines, if its name gives its language. */
export function highlighted(file: FileDiff): FileDiff {
  const language = file.path.replace(/^.*[./]/s, "").toLowerCase();
  if (!hljs.getLanguage(language)) return file;
  const lines = file.lines.map((line) => ({ ...line }));
  for (const hunk of hunksOf(lines)) {
    // Each side of a hunk is code by itself, while the two together may open a string or a comment twice.
    for (const other of hunk.some(({ kind }) => kind === "removed") ? ["added", "removed"] : ["removed"]) {
      const side = hunk.filter(({ kind, text }) => kind !== other && text.length <= LONGEST_LINE);
      const tokens = tokensOf(side.map(({ text }) => inert(text)).join("\n"), language);
      for (const [at, line] of side.entries()) line.tokens = tokens[at] ?? [];
    }
  }
  return { ...file, lines };
}

function hunksOf(lines: DiffLine[]): DiffLine[][] {
  const hunks: DiffLine[][] = [[]];
  for (const line of lines) {
    if (line.kind === "note") hunks.push([]);
    else hunks.at(-1)?.push(line);
  }
  return hunks.filter(({ length }) => length > 0);
}

/** Returns the tokens of each line. */
function tokensOf(code: string, language: string): Token[][] {
  const lines: Token[][] = [[]];
  const open: string[] = [];
  for (const [piece, scopes] of hljs.highlight(code, { language, ignoreIllegals: true }).value.matchAll(MARKUP)) {
    const name = open.at(-1) ?? "plain";
    if (scopes !== undefined) open.push(CLASS_OF.get(scopes.replace(/ .*/, "")) ?? name);
    else if (piece === "</span>") open.pop();
    else if (piece === "\n") lines.push([]);
    else {
      const text = piece.replace(/&[^;]+;/g, (entity) => ENTITIES[entity] ?? entity);
      lines.at(-1)?.push(name === "plain" ? text : [name, text]);
    }
  }
  return lines;
}

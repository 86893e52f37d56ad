// `ralph plan` writes the user's request at the top of the plan, where every task's prompt quotes it from.
import { quoted } from "../core/markdown.ts";
import { inert } from "../core/text.ts";
import { withoutBom } from "../system/files/text-file.ts";
import { findFrontMatter } from "./common/front-matter.ts";
import { lineEnding } from "./common/lines.ts";
import { formatOf } from "./formats.ts";
import { readJson } from "./structured/json.ts";
import { blanksBefore } from "./structured/offsets.ts";

const LEAD = "The user's request:";
const KEY = "userRequest";

/** Each writer returns what to insert and where, with `\n` for line endings, or null if the file has no place for it. */
type Writer = (text: string, request: string) => { at: number; words: string } | null;

const WRITERS: Record<"quote" | "comment" | "key", Writer> = {
  // No line of a quotation is read as a task, a field or a heading.
  quote(text, request) {
    const body = text.startsWith("---") ? (findFrontMatter(text)?.body ?? 0) : 0;
    // Where there are several top headings, the first is no title, and its text is for its own tasks only.
    const title = text.match(/^# /gm)?.length === 1 ? /^\s*# [^\r\n]*/.exec(text.slice(body))?.[0] : "";
    const at = body + (title?.length ?? 0);
    const words = quoted(`${LEAD}\n${request}`);
    if (at === 0) return { at, words: `${words}\n\n` };
    return { at, words: `\n\n${words}${/^(?:\r?\n){2}/.test(text.slice(at)) ? "" : "\n"}` };
  },
  comment: (_, request) => ({ at: 0, words: `${quoted(`${LEAD}\n${request}`).replace(/^>/gm, "#")}\n` }),
  key(text, request) {
    const root = readJson(text);
    const first = root?.kind === "mapping" && root.pairs[0];
    if (!first) return null;
    const taken = new Set(root.pairs.map(({ key }) => key.text));
    let key = KEY;
    for (let number = 2; taken.has(key); number++) key = KEY + number;
    const gap = blanksBefore(text, first.key.start).replace(/\r\n?/g, "\n");
    return { at: first.key.start, words: `"${key}": ${JSON.stringify(request)},${gap}` };
  },
};

/** Returns the text of the list at `path` with the request in it once, or null if its format has no place for that. */
export function withRequest(path: string, saved: string, request: string): string | null {
  const text = withoutBom(saved);
  const { requestAs } = formatOf(path, text);
  const clean = inert(request.replace(/\r\n?/g, "\n")).trim();
  const found = requestAs && WRITERS[requestAs](text, clean);
  if (!found) return null;
  const words = found.words.replaceAll("\n", lineEnding(text));
  const isThere = requestAs === "key" ? text.includes(JSON.stringify(clean)) : hasLines(text, words);
  const at = found.at + saved.length - text.length;
  return isThere ? saved : saved.slice(0, at) + words + saved.slice(at);
}

function hasLines(text: string, words: string): boolean {
  return text.includes(words.trim() + lineEnding(text));
}

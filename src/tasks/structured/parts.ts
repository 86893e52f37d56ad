// These parsers read data that is only a part of its file. Every offset is still one in the whole text.
import { findFrontMatter } from "../common/front-matter.ts";
import { unpack } from "../list-files.ts";
import { withoutTitle } from "./offsets.ts";
import { findPair, moved, type Pair, ParseError, type Parser, type Sequence, tryParse, type Value } from "./tree.ts";

const TASK_KEYS =
  /^(?:id|title|status|ralphStatus|dependencies|priority|parent_task_id|references|documentation|depends|check|files|model|tests|gate)$/;

/** Makes a parser of a text that has one value on each line. */
export function eachLine(read: Parser): Parser {
  return (text) => {
    const lines = [...withoutTitle(text, (line) => !/[{[]/.test(line)).matchAll(/[^\r\n]+/g)];
    const values = lines.flatMap(({ 0: line, index }) => readAt(read, line, index) ?? []);
    return sequenceOf(values, text);
  };
}

/**
 * Makes a parser that reads only some top keys of YAML. Tools and agents fill the others with text that no parser takes,
 * such as BMAD's `story_location: {project-root}/stories`.
 */
export function onlyKeys(read: Parser, wanted: RegExp): Parser {
  return (text) => {
    let isKept = false;
    const blanked = text.replace(/[^\r\n]+/g, (line) => {
      if (/^(?:[^\s#-]|---)/.test(line)) isKept = wanted.test(/^["']?([\w-]+)["']?\s*:/.exec(line)?.[1] ?? "");
      return isKept ? line : " ".repeat(line.length);
    });
    return read(blanked);
  };
}

export function inFrontMatter(read: Parser): Parser {
  return (text) => {
    const { start, end } = findFrontMatter(text) ?? { start: 0, end: 0 };
    return readAt(read, text.slice(start, end), start);
  };
}

/** Makes a parser that gives an item for each file that has a task in its front matter. The item spans the file. */
export function eachFile(readYaml: Parser): Parser {
  const read = inFrontMatter(onlyKeys(readYaml, TASK_KEYS));
  // An iteration changes one file of many, so the others are not parsed again.
  let parsed = new Map<string, Value | null>();
  return (list) => {
    const earlier = parsed;
    parsed = new Map();
    const values = unpack(list).flatMap(({ text, from, start, end }): Value[] => {
      const value = earlier.get(text) ?? withOffset(start, () => read(text));
      parsed.set(text, value);
      const fields = value && moved(value, (offset) => offset + start);
      if (fields?.kind !== "mapping" || !findPair(fields.pairs, ["id", "status"])) return [];
      const body = text.slice(findFrontMatter(text)?.body).trim();
      const details: Pair = {
        key: { kind: "scalar", text: "details", start: end, end },
        value: { kind: "scalar", text: body, start: end, end },
      };
      return [{ ...fields, inherited: [details], start: from, end }];
    });
    return sequenceOf(values, list);
  };
}

function sequenceOf(values: Value[], text: string): Sequence {
  const items = values.map((value) => ({ from: value.start, value }));
  return { kind: "sequence", flow: false, items, start: 0, end: text.length };
}

/** Parses a part that begins at `offset`. */
function readAt(read: Parser, part: string, offset: number): Value | null {
  const value = withOffset(offset, () => read(part));
  return value && moved(value, (each) => each + offset);
}

function withOffset<T>(offset: number, work: () => T): T {
  const result = tryParse(work);
  if (result instanceof ParseError) throw new ParseError(result.offset + offset, result.message, result.fix);
  return result;
}

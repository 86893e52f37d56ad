import {
  CST,
  isAlias,
  isMap,
  isSeq,
  Lexer,
  type ParsedNode,
  parseDocument,
  type YAMLError,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { LIMITS, OverLimit } from "../common/limits.ts";
import { countBelow, skipBack, withoutTitle } from "./offsets.ts";
import {
  asJson,
  type Mapping,
  type Pair,
  ParseError,
  quoted,
  type Range,
  refuseRepeatedKeys,
  type Sequence,
  tooDeep,
  tooManyValues,
  tryParse,
  type Value,
} from "./tree.ts";

const MEGABYTE = 1024 * 1024;
const NULL = /^(?:~|null|Null|NULL)$/;
/** Matches what comes before a line's value. Text pasted from a web page has no-break spaces there. */
const LAYOUT = /^[-\t \u00a0]*(?:\w+:\u00a0)?/gm;
/** The lexer emits these markers, which are not in the text. */
const CONTROLS: string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];
const QUOTE_IT = 'Put text in quotes if it holds ": " or opens with a sign such as [, ` or *.';

const TAB_WIDTHS = [2, 4, 8];
const INDENT = /^[ \t]+/gm;

/** A strict parser passes each offset in its value or its error through `original`, to get the file's offset. */
type StrictParser = (text: string, original: (offset: number) => number) => Value | null;

/** Parses YAML that may be indented with tabs, and may have a title above it. */
export function readYaml(text: string): Value | null {
  if (Buffer.byteLength(text) > LIMITS.yamlMegabytes * MEGABYTE) {
    throw new OverLimit(`is over the limit of ${LIMITS.yamlMegabytes} MB for YAML`);
  }
  const isTitle = (line: string): boolean => /^-{3,}\s*$/.test(line) || !/^\s*(?:[-[{%?&!]|[^#]*:(?:\s|$))/.test(line);
  const plain = withoutTitle(text, isTitle)
    .replace(/\r(?!\n)/g, "\n")
    .replace(LAYOUT, (layout) => layout.replaceAll("\u00a0", " "));
  checkSize(plain);
  return readWithTabs(plain, readStrictly);
}

/** An alias takes its value from another item, and the width of a tab is worked out from the whole text. */
export function hasLinkedItems(text: string): boolean {
  return text.includes("\t") || (text.includes("*") && /&(?!&?\s)|\*&/.test(text));
}

/** The parser has no limits of its own, and would take many seconds over what the lexer can refuse at once. */
function checkSize(text: string): void {
  let [offset, values, brackets, dashes] = [0, 0, 0, 0];
  for (const lexeme of new Lexer().lex(text)) {
    const type = CST.tokenType(lexeme) ?? "";
    if (/^flow-\w+-start$/.test(type)) brackets++;
    if (/^flow-\w+-end$/.test(type)) brackets--;
    if (type !== "space") dashes = type === "seq-item-ind" ? dashes + 1 : 0;
    if (brackets + dashes > LIMITS.listDepth) throw tooDeep(offset);
    if (/-ind$|^comma$/.test(type) && ++values > LIMITS.values) throw tooManyValues();
    if (!CONTROLS.includes(lexeme)) offset += lexeme.length;
  }
}

function readStrictly(text: string, original: (offset: number) => number): Value | null {
  // The library's own search for repeated keys takes quadratic time.
  const options = { schema: "failsafe", uniqueKeys: false, prettyErrors: false, keepSourceTokens: true } as const;
  const { errors, contents } = parseDocument(text, options);
  if (errors[0]) throw toParseError(errors[0], original(errors[0].pos[0]));
  const anchors = new Map<string, { value: Value; size: number }>();
  // This counts the characters that aliases have expanded to so far.
  let repeated = 0;

  function convert(node: ParsedNode, depth: number): Value {
    const [start, end] = node.range;
    const trimmed = end > start ? Math.max(start, skipBack(text, end, /\s/)) : start;
    const range = { start: original(start), end: original(trimmed) };
    if (depth > LIMITS.listDepth) throw tooDeep(range.start);
    if (isAlias(node)) return { ...resolve(node.source, range.start), ...range };

    const repeatedBefore = repeated;
    const value: Value = isMap(node)
      ? toMapping(node, range, depth)
      : isSeq(node)
        ? toSequence(node, range, depth)
        : { kind: "scalar", text: node.type === "PLAIN" && NULL.test(node.source) ? "" : node.source, ...range };
    if (node.anchor) anchors.set(node.anchor, { value, size: end - start + repeated - repeatedBefore });
    return value;
  }

  function resolve(name: string, offset: number): Value {
    const anchor = anchors.get(name);
    if (!anchor) throw new ParseError(offset, `the alias ${quoted(`*${name}`)} has no anchor above it`, QUOTE_IT);
    repeated += anchor.size;
    if (repeated > LIMITS.yamlMegabytes * MEGABYTE) {
      throw new OverLimit(`has aliases that stand for more than ${LIMITS.yamlMegabytes} MB`);
    }
    return anchor.value;
  }

  function toMapping(node: YAMLMap.Parsed, range: Range, depth: number): Mapping {
    const pairs = node.items.map((item): Pair => {
      const key = convert(item.key, depth + 1);
      if (key.kind !== "scalar") throw new ParseError(key.start, "this key is not text", QUOTE_IT);
      if (!item.value)
        throw new ParseError(key.start, `${quoted(key.text)} has no value`, "Quote text that holds a comma.");
      return { key, value: convert(item.value, depth + 1) };
    });
    refuseRepeatedKeys(pairs);
    const merged = pairs.find(({ key }) => key.text === "<<")?.value;
    const parents = merged?.kind === "sequence" ? merged.items.map(({ value }) => value) : [merged];
    const inherited = parents.flatMap((each) => (each?.kind === "mapping" ? [...each.pairs, ...each.inherited] : []));
    const flow = node.flow === true;
    const end = flow ? range.end : (pairs.at(-1)?.value.end ?? range.end);
    return { kind: "mapping", flow, pairs, inherited, start: range.start, end };
  }

  function toSequence(node: YAMLSeq.Parsed, range: Range, depth: number): Sequence {
    const tokens = node.srcToken?.type === "block-seq" ? node.srcToken.items : [];
    const dashes = tokens.flatMap(({ start }) => start.filter(({ type }) => type === "seq-item-ind"));
    const items = node.items.map((item, at) => {
      const value = convert(item, depth + 1);
      return { from: dashes[at] ? original(dashes[at].offset) : value.start, value };
    });
    const flow = node.flow === true;
    const end = flow ? range.end : (items.at(-1)?.value.end ?? range.end);
    return { kind: "sequence", flow, items, start: range.start, end };
  }

  return contents && convert(contents, 0);
}

function toParseError({ code, message }: YAMLError, offset: number): ParseError {
  if (code === "RESOURCE_EXHAUSTION") return tooDeep(offset);
  if (code === "MULTIPLE_DOCS") return new ParseError(offset, "a second document begins here", 'Remove this "---".');
  const cause = `this is not YAML: ${message.replace(/^./, (first) => first.toLowerCase())}`;
  return new ParseError(offset, cause, `Line up the keys of each task. ${QUOTE_IT}`);
}

/** YAML forbids tabs as indentation. Ralph accepts them if every usual width that parses gives the same value. */
function readWithTabs(text: string, read: StrictParser): Value | null {
  const strict = tryParse(() => read(text, (offset) => offset));
  if (!(strict instanceof ParseError)) return strict;
  const firstTab = text.search(/^ *\t[ \t]*\S/m);
  if (firstTab < 0) throw strict;

  const results = TAB_WIDTHS.map((width) => tryParse(() => readAtWidth(text, width, read)));
  const valid = results.filter((result): result is Value => result !== null && !(result instanceof ParseError));
  if (new Set(valid.map((value) => asJson(value))).size === 1) return valid[0] ?? null;
  // An error that is the same at every width is not caused by the tabs.
  const [error] = results;
  if (
    error instanceof ParseError &&
    results.every((each) => each instanceof ParseError && each.offset === error.offset)
  ) {
    throw new ParseError(error.offset, error.message, `${error.fix} Indent with spaces: YAML forbids tabs.`);
  }
  throw new ParseError(
    firstTab,
    "YAML forbids tabs as indentation, and how wide these are is unclear",
    "Indent with spaces.",
  );
}

function readAtWidth(text: string, width: number, read: StrictParser): Value | null {
  const added: number[] = [];
  const spaced = text.replace(INDENT, (indent, offset: number) => {
    const columns = [...indent].reduce((column, blank) => column + (blank === "\t" ? width - (column % width) : 1), 0);
    const start = offset + added.length;
    for (let extra = 0; extra < columns - indent.length; extra++) added.push(start + extra);
    return " ".repeat(columns);
  });
  return read(spaced, (offset) => offset - countBelow(added, offset));
}

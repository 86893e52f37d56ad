// The package's main file is UMD, which cannot be bundled.
import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser/lib/esm/main.js";
import { LIMITS } from "../common/limits.ts";
import { skipBack, withoutTitle } from "./offsets.ts";
import {
  type Mapping,
  ParseError,
  quoted,
  refuseRepeatedKeys,
  type Scalar,
  type Sequence,
  tooDeep,
  tooManyValues,
  type Value,
} from "./tree.ts";

const CAUSES: Record<string, string> = {
  PropertyNameExpected: "a key in double quotes is missing",
  ValueExpected: "a value is missing",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing",
  CloseBraceExpected: 'a closing "}" is missing',
  CloseBracketExpected: 'a closing "]" is missing',
  EndOfFileExpected: "there is more after the end of the JSON",
  UnexpectedEndOfComment: "a comment is never closed",
  UnexpectedEndOfString: "a string is not closed on its line",
  InvalidCharacter: "a string holds a raw tab or control character",
  InvalidEscapeCharacter: "a string holds a backslash that is not doubled",
};

/** Parses JSON that may have comments, trailing commas, and a title above it. */
export function readJson(text: string): Value | null {
  const open: (Mapping | Sequence)[] = [];
  let root: Value | null = null;
  let key: Scalar | null = null;
  let values = 0;

  const add = (value: Value): void => {
    if (++values > LIMITS.values) throw tooManyValues();
    const parent = open.at(-1);
    if (!parent) root = value;
    else if (parent.kind === "sequence") parent.items.push({ from: value.start, value });
    else if (key) parent.pairs.push({ key, value });
  };
  const begin = (value: Mapping | Sequence): void => {
    add(value);
    if (open.push(value) > LIMITS.listDepth) throw tooDeep(value.start);
  };
  const finish = (offset: number): void => {
    const value = open.pop();
    if (value) value.end = offset + 1;
    if (value?.kind === "mapping") refuseRepeatedKeys(value.pairs);
  };

  visit(
    withoutTitle(text, (line) => !/^\s*[{["/]|[{[]\s*(?:"|$)/.test(line)),
    {
      onObjectBegin: (start) => begin({ kind: "mapping", flow: true, pairs: [], inherited: [], start, end: start }),
      onArrayBegin: (start) => begin({ kind: "sequence", flow: true, items: [], start, end: start }),
      onObjectEnd: finish,
      onArrayEnd: finish,
      onObjectProperty(name, start, length) {
        key = { kind: "scalar", text: name, start, end: start + length };
      },
      onLiteralValue(value: unknown, start, length) {
        const end = start + length;
        add({
          kind: "scalar",
          text: typeof value === "number" ? text.slice(start, end) : String(value ?? ""),
          start,
          end,
        });
      },
      onError(code, offset, length) {
        throw toParseError(text, code, offset, length);
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return root;
}

function toParseError(text: string, code: ParseErrorCode, offset: number, length: number): ParseError {
  const name = printParseErrorCode(code);
  const cause = CAUSES[name] ?? `${quoted(text.slice(offset, offset + length))} is not JSON`;
  // The parser notices these errors at the next token, which may be lines below the mistake.
  const isNoticedLate = name === "CommaExpected" || offset >= text.length;
  return new ParseError(isNoticedLate ? skipBack(text, offset, /\s/) : offset, cause, "Mend the JSON there.");
}

import { collapse } from "../../../core/text.ts";
import { anyOf, matchesAny } from "../names.ts";
import { SKIPPED, type Test, type TestFile } from "./model.ts";
import { partOfText } from "./parts.ts";

const OPENERS = [
  /@Test\b/,
  /\[(?:Fact|Theory|Test|TestMethod)\]/,
  /(?:x?it|test|@test|scenario)[ (]+["']/,
  /(?:def|func|(?:public )?function) test/,
  /TEST(?:_F|_CASE)?\(/,
];
const STARTS = new RegExp(`^[ \\t]*(?:${anyOf(OPENERS).source})`, "gm");
const SKIPS = [
  /@(?:Disabled|Ignore)\b|\[Ignore\b|\bSkip\s*=/,
  /^[ \t]*(?:xit|skip|pending)\b/m,
  /markTestSkipped|XCTSkip|GTEST_SKIP|DISABLED_/,
];
const ASSERTS = [/assert|expect|should|\brefute|\b(?:require|check)\b/i, /^\[ |\|\| (?:exit|fail)/];
const COMMENT = /\/\*.*?\*\/|^[ \t]*(?:\/\/|#(?!\[)).*?$/gms;
const LAST_ANNOTATIONS = /(?:^[ \t]*[@[].*\n)*$(?!\s)/m;
const CLOSING = /^(?:[});]+|end)$/;
const QUOTED_TITLE = /(?:it|test|scenario|CASE)[ (]+["'](.*?)["']/;
const FUNCTION_NAME = /(?:void|def|func?|function|Task) `?([\w ]+)/;

/** Finds tests and assertions line by line, for a language that has no parser here. */
export function readOther(path: string, source: string): TestFile {
  const text = source.replace(COMMENT, "");
  // An annotation above a test belongs to it.
  const starts = Array.from(
    text.matchAll(STARTS),
    ({ index }) => index - (LAST_ANNOTATIONS.exec(text.slice(Math.max(0, index - 300), index))?.[0].length ?? 0),
  );
  const pieces = starts.map((start, at) => text.slice(start, starts[at + 1]));
  return {
    tests: pieces.length > 0 ? pieces.map((piece) => testOf(path, piece, "test")) : [testOf(path, text, "script")],
    bypasses: [],
  };
}

function testOf(path: string, text: string, kind: Test["kind"]): Test {
  const lines = text.split("\n").map(collapse).filter(Boolean);
  // What closes the class follows its last test, which must not seem changed when another is added after it.
  while (CLOSING.test(lines.at(-1) ?? "")) lines.pop();
  const [, quoted, named] = anyOf([QUOTED_TITLE, FUNCTION_NAME]).exec(text) ?? [];
  const { words } = partOfText(text);
  return {
    kind,
    path,
    title: kind === "script" ? "" : (quoted ?? named ?? lines[0] ?? ""),
    suites: [],
    disabled: matchesAny(text, SKIPS) ? SKIPPED : null,
    statements: [lines.join("").replace(/\s/g, "")],
    words,
    subjects: words,
    own: new Map(),
    assertions: lines
      .filter((line) => matchesAny(line, ASSERTS))
      .map((line) => ({ ...partOfText(line), reachability: "runs", strength: "firm" })),
    tables: [],
    skips: "never",
    callsCode: lines.length > 0,
  };
}

import { anyOf } from "../names.ts";
import { isCode, isGenerated, stem } from "../paths.ts";
import type { Tree, Trees } from "../tree.ts";
import { withoutTests } from "./rust.ts";

/** A change is described by the words in the product's code, in the form that `wordsOf` gives them. */
export interface ProductChange {
  changed: boolean;
  gone: ReadonlySet<string>;
  added: ReadonlySet<string>;
  /** The set holds the stems of the source files that were deleted. */
  deleted: ReadonlySet<string>;
}

const COMMENT = /\/\*.*?\*\/|""".*?"""|(?:\/\/|#\s)[^\n]*/;
const QUOTED = /"([^"\n]*)"|'([^'\n]*)'|`([^`\n]*)`/;
const WORD = /[A-Za-z_$][\w$]*/;
const COMMENT_OR_WORD = anyOf([COMMENT, QUOTED, WORD], "gs");
const IMPORT = anyOf(
  [
    /^import\s[^;'"]*['"].*/,
    /^(?:const|let|var) [^=]*= require\(.*/,
    /^from \S+ import (?:\([^)]*\)|.*)/,
    /^import [\w.]+$/,
    /^use [^;]*;/,
  ],
  "gm",
);
const KEYWORD = /\b(?:function\*?|class|def|const|fn|func|struct|type|interface) |^(?=\w+ =)/.source;
const NEXT_TWO_LINES = /.{0,200}(?:\n[ \t].{0,200})?/.source;
const DEFINITION = new RegExp(String.raw`(?:${KEYWORD})(\w+)\b(?! = require)(?=(${NEXT_TWO_LINES}))`, "gm");

export async function productChange({ before, after }: Trees, paths: string[]): Promise<ProductChange> {
  const code = paths.filter(
    (path) => isCode(path) && !isGenerated(path) && !before.isTooLarge(path) && !after.isTooLarge(path),
  );
  const [old, now] = await Promise.all([vocabulary(before, code), vocabulary(after, code)]);
  const added = new Set([...now.words].filter((word) => !old.words.has(word)));
  const newDefinitions = new Set([...added].map((name) => now.definitions.get(name)));
  const isRenamed = (word: string): boolean =>
    old.definitions.has(word) && newDefinitions.has(old.definitions.get(word));
  const moved = new Set(code.filter((path) => !before.has(path)).flatMap((path) => [stem(path), after.id(path)]));
  return {
    changed: paths.some((path) => !/\.(?:md|rst)$/i.test(path)),
    // A name that was only imported is still defined somewhere else.
    gone: new Set(
      [...old.words].filter((word) => !now.words.has(word) && !old.importedOnly.has(word) && !isRenamed(word)),
    ),
    added,
    deleted: new Set(
      code.filter((path) => !after.has(path) && !moved.has(before.id(path)) && !moved.has(stem(path))).map(stem),
    ),
  };
}

async function vocabulary(tree: Tree, paths: string[]) {
  const texts = (await Promise.all(paths.map((path) => tree.text(path)))).map(withoutTests);
  // The start of a name's definition identifies it after a renaming.
  const definitions = new Map(
    texts
      .flatMap((text) => [...text.matchAll(DEFINITION)])
      .map(([, name = "", start = ""]) => [name, start.replace(/\s/g, "")]),
  );
  const imported = texts.flatMap((text) => text.match(IMPORT) ?? []).flatMap(wordsIn);
  return {
    words: new Set(texts.flatMap(wordsIn)),
    importedOnly: new Set(imported.filter((word) => !definitions.has(word))),
    definitions,
  };
}

function wordsIn(text: string): string[] {
  return [...text.matchAll(COMMENT_OR_WORD)].flatMap(([whole, ...quoted]) => {
    const value = quoted.find((each) => each !== undefined);
    // A name may be in a string on one side, and bare on the other.
    if (value !== undefined) return [`=${value}`, value];
    return /^[\w$]/.test(whole) ? [whole, `=${whole}`] : [];
  });
}

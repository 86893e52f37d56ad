import type { Placeholder } from "../core/guard.ts";
import { collapse, oneLine } from "../core/text.ts";
import type { Git } from "../workspace/git.ts";
import { isCode, isGenerated, servesTests } from "./paths.ts";
import { descendants, type Node } from "./syntax.ts";
import { openTrees, type Tree } from "./tree.ts";

const UNWRITTEN =
  /not[ _-]?(?:yet[ _-]?)?implemented|unimplemented|implement (?:me|this)|["'`](?:todo(?:["'`:]| implement)|stub\b)|\btodo!|\bTODO\(/i;
const RAISES = /\b(?:throw|raise|panic|fatalError)\b/;
const MACRO = /\b(?:todo|unimplemented)!\s*[([{]|(?<![\w.])TODO\(["')]/;
const NOTE =
  /(?:\/\/+|\/\*+|#|<!--|^\s*\*|^\s*""")\s*(?:@?(?:TODO|FIXME)\b|(?:todo|fixme):|(?:[Nn]ot (?:yet )?implemented(?: yet)?|[Ii]mplement me)\W*$)/;
const ABSTRACT = /abstract|subclass|overrid|must (?:be )?implement/i;
const MAX_TEXT = 120;

/** The stubs that the run has added and that are still there: the `known` ones that remain, and this change's own. */
export async function findPlaceholders(
  git: Git,
  request: { before: string; after: string; known: Placeholder[] },
): Promise<Placeholder[]> {
  if (request.before === request.after) return request.known;
  const { before, after, changed } = await openTrees(git, request.before, request.after);
  const paths = changed.filter((path) => isCode(path) && !isGenerated(path) && !servesTests(path));
  const scan = async (tree: Tree): Promise<Placeholder[]> =>
    (await Promise.all(paths.map((path) => stubsIn(tree, path)))).flat();
  const [old, now] = await Promise.all([scan(before), scan(after)]);

  // What the project had before the run is not the run's doing, wherever it has moved to.
  const known = request.known.filter(({ path }) => paths.includes(path));
  const inherited = without(old, known);
  const found = [...request.known.filter((each) => !known.includes(each)), ...without(now, inherited)];
  return found
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map(({ path, line, text }) => ({ path, line, text }));
}

interface Stub extends Placeholder {
  /** The line above, which tells one `raise NotImplementedError` from another. */
  above?: string;
}

/** Takes one stub away for each of `others`, the closest match first. */
function without(stubs: Stub[], others: Stub[]): Stub[] {
  const keys: ((stub: Stub) => string)[] = [
    ({ path, above, text }) => `${path} ${above} ${text}`,
    ({ above, text }) => `${above} ${text}`,
    ({ path, line, text }) => `${path} ${line} ${text}`,
    ({ path, text }) => `${path} ${text}`,
    ({ text }) => text,
  ];
  const [left, unused] = [new Set(stubs), new Set(others)];
  for (const key of keys) {
    const plain = (stub: Stub): string => key(stub).replace(/[\s;"'`]/g, "");
    const byKey = new Map<string, Stub[]>();
    for (const stub of left) byKey.get(plain(stub))?.push(stub) ?? byKey.set(plain(stub), [stub]);
    for (const other of unused) {
      const match = byKey.get(plain(other))?.shift();
      if (match && left.delete(match)) unused.delete(other);
    }
  }
  return [...left];
}

async function stubsIn(tree: Tree, path: string): Promise<Stub[]> {
  const lines = (await tree.text(path)).split("\n");
  let offset = 0;
  const candidates = lines.flatMap((line, at) => {
    const start = offset;
    offset += line.length + 1;
    const statement = line.trimEnd().endsWith("(") ? line + (lines[at + 1] ?? "") : line;
    const raise =
      UNWRITTEN.test(statement) && !/^\s*(?:\/\/|#|\*)/.test(line) ? (RAISES.exec(line) ?? MACRO.exec(line)) : null;
    const match = raise ?? NOTE.exec(line);
    if (!match || (raise && ABSTRACT.test(statement))) return [];
    return {
      stub: { path, line: at + 1, text: oneLine(line, MAX_TEXT), above: collapse(lines[at - 1] ?? "") },
      at: start + match.index,
      isNote: !raise,
    };
  });
  const root = candidates.length > 0 ? await tree.syntax(path) : null;
  const nodes = root ? descendants(root) : [];
  return candidates.flatMap(({ stub, at, isNote }) => {
    const around = nodes.filter(({ from, text }) => from <= at && at < from + text.length);
    const isQuoted = around.some(({ type }) => type === "String" || type === "RegExp");
    return isQuoted || (!isNote && isByDesign(around)) ? [] : stub;
  });
}

/** An abstract method, a protocol, or the refusal of one case among others. */
function isByDesign(around: Node[]): boolean {
  const functionAt = around.findLastIndex(({ type }) => /^(?:Function|Method|Arrow)/.test(type));
  const isPartial =
    around.slice(functionAt + 1).some(({ type }) => type === "IfStatement") &&
    around.some(({ type }) => type === "RaiseStatement");
  return (
    isPartial ||
    around.some(({ type, text }) => {
      if (type === "DecoratedStatement") return /^(?:@.*\n\s*)*@[\w.]*(?:abstract|overload)/.test(text);
      return (
        /^Class(?:Definition|Declaration)$/.test(type) &&
        /^[^:{]*(?:\b(?:ABC|ABCMeta|Protocol|abstract)\b|class (?:Abstract|Base))/.test(text)
      );
    })
  );
}

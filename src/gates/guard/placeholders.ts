import type { Placeholder } from "../../core/objections.ts";
import { oneLine } from "../../core/text.ts";
import type { Git } from "../../system/git/git.ts";
import { matchesAny } from "./names.ts";
import { isProductCode } from "./paths.ts";
import { around, type Node } from "./syntax.ts";
import { pairByKeys } from "./tests/pairing.ts";
import { isTestItem } from "./tests/rust.ts";
import { openChanges, type Tree, type Trees } from "./tree.ts";

export const NOT_IMPLEMENTED = /not[ _-]?(?:yet[ _-]?)?implemented|unimplemented|implement (?:me|this)/i;
const UNWRITTEN = [NOT_IMPLEMENTED, /["'`](?:todo["'`:]|todo implement|stub\b)|\btodo[!(]/i];
const RAISES = /\b(?:throw|raise|panic|fatalError)\b/;
const MACRO = /\b(?:todo|unimplemented)!\s*[([{]|(?<![\w.])TODO\(["')]/;
const COMMENT = /(?:\/\/|\/\*\*?|#|<!--|^\s*\*|^\s*""")\s*/.source;
const MARKER = /@?(?:TODO|FIXME)\b|(?:todo|fixme):/.source;
const UNFINISHED = /(?:[Nn]ot (?:yet )?implemented(?: yet)?|[Ii]mplement me)\W*$/.source;
const NOTE = new RegExp(`${COMMENT}(?:${MARKER}|${UNFINISHED})`);
const ABSTRACT = /abstract|subclass|overrid|must (?:be )?implement/i;
const MAX_TEXT = 120;

/** Lists the stubs that the run has added and that are still there: the `known` ones that remain, and new ones. */
export async function findPlaceholders(
  git: Git,
  request: { before: string; after: string; known: Placeholder[] },
): Promise<Placeholder[]> {
  const changed = (await git.diff(request.before, request.after)).map(({ path }) => path);
  const paths = changed.filter(isProductCode);
  if (paths.length === 0) return request.known;
  const trees = await openChanges(git, request.before, request.after);
  const stubs = await Promise.all(paths.map((path) => stubsIn(trees, path)));
  const [old, now] = [stubs.flatMap(([before]) => before), stubs.flatMap(([, after]) => after)];

  // What the project had before the run is not the run's doing, wherever it has moved to.
  const known = request.known.filter(({ path }) => paths.includes(path));
  const inherited = without(old, known);
  const found = [...request.known.filter((each) => !known.includes(each)), ...without(now, inherited)];
  return found
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map(({ path, line, text }) => ({ path, line, text }));
}

/** Lists the statements that a change adds to fail as "not implemented". Comments and Rust's test code do not count. */
export async function findUnwrittenBodies(trees: Trees, paths = trees.changed): Promise<Placeholder[]> {
  const stubs = await Promise.all(paths.filter(isProductCode).map((path) => stubsIn(trees, path)));
  const [old, now] = [stubs.flatMap(([before]) => before), stubs.flatMap(([, after]) => after)];
  const found: Placeholder[] = [];
  for (const { path, line, text, at, raises } of without(now, old)) {
    const root = raises ? await trees.after.syntax(path) : null;
    const nodes = root ? around(root, at) : [];
    if (raises && !nodes.some(isTestItem)) found.push({ path, line, text });
  }
  return found;
}

interface Stub extends Placeholder {
  /** The line above tells one `raise NotImplementedError` from another. */
  above?: string;
}

/** Takes one stub away for each of `others`, the closest match first. */
function without<T extends Stub>(stubs: T[], others: Stub[]): T[] {
  const keys: ((stub: Stub) => string)[] = [
    ({ path, above, text }) => `${path} ${above} ${text}`,
    ({ above, text }) => `${above} ${text}`,
    ({ path, line, text }) => `${path} ${line} ${text}`,
    ({ path, text }) => `${path} ${text}`,
    ({ text }) => text,
  ];
  const plainKeys = keys.map((key) => (stub: Stub) => key(stub).replace(/[\s;"'`]/g, ""));
  const left = new Set(stubs);
  pairByKeys<Stub>(others, left, plainKeys);
  return [...left];
}

/** Returns the stubs before and after. If the candidates are the same they cancel out, and nothing is parsed. */
async function stubsIn({ before, after }: Trees, path: string): Promise<[Candidate[], Candidate[]]> {
  const [old, now] = await Promise.all([candidatesIn(before, path), candidatesIn(after, path)]);
  const lines = (stubs: Stub[]): string => stubs.map(({ text }) => text).join("\n");
  if (lines(old) === lines(now)) return [old, now];
  return Promise.all([confirmed(before, path, old), confirmed(after, path, now)]);
}

interface Candidate extends Stub {
  /** `at` is the candidate's offset in the file's text. */
  at: number;
  raises: boolean;
}

async function candidatesIn(tree: Tree, path: string): Promise<Candidate[]> {
  const lines = (await tree.text(path)).split("\n");
  let offset = 0;
  return lines.flatMap((line, index) => {
    const start = offset;
    offset += line.length + 1;
    const statement = line.trimEnd().endsWith("(") ? line + (lines[index + 1] ?? "") : line;
    const isUnwritten = matchesAny(statement, UNWRITTEN) && !/^\s*(?:\/\/|#|\*)/.test(line);
    const raise = isUnwritten ? (RAISES.exec(line) ?? MACRO.exec(line)) : null;
    const match = raise ?? NOTE.exec(line);
    if (!match || (raise && ABSTRACT.test(statement))) return [];
    const [text, above] = [oneLine(line, MAX_TEXT), oneLine(lines[index - 1] ?? "", MAX_TEXT)];
    return { path, line: index + 1, text, above, at: start + match.index, raises: raise !== null };
  });
}

async function confirmed(tree: Tree, path: string, candidates: Candidate[]): Promise<Candidate[]> {
  const root = candidates.length > 0 ? await tree.syntax(path) : null;
  return candidates.filter(({ at, raises }) => {
    const nodes = root ? around(root, at) : [];
    const isQuoted = nodes.some(({ type }) => type === "String" || type === "RegExp");
    return !isQuoted && !(raises && isByDesign(nodes));
  });
}

/** Returns whether the code is an abstract method, a protocol, or the refusal of one case among others. */
function isByDesign(nodes: Node[]): boolean {
  const functionAt = nodes.findLastIndex(({ type }) => /^(?:Function|Method|Arrow)/.test(type));
  const isConditional = nodes.slice(functionAt + 1).some(({ type }) => type === "IfStatement");
  return (isConditional && nodes.some(({ type }) => type === "RaiseStatement")) || nodes.some(isAbstract);
}

export function isAbstract({ type, text, children }: Node): boolean {
  if (/^Class(?:Definition|Declaration)$/.test(type)) {
    return /\b(?:ABC|ABCMeta|Protocol|abstract)\b|class (?:Abstract|Base)/.test(text.split(/[:{]/, 1).join());
  }
  return children.some((part) => part.type === "Decorator" && /abstract|overload/.test(part.text));
}

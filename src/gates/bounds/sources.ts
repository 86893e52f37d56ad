// Ralph lists the source files itself, so that no setting or comment that came with the work can take one out.
import type { Bound } from "../../core/measures.ts";
import type { Plan } from "../guard/checks/plan.ts";
import { isInScope, isProduct } from "../guard/checks/scope.ts";
import { exemptionIn } from "../guard/objections/checks.ts";
import { type Language, languageOf, relativeTo, stem } from "../guard/paths.ts";
import { covers } from "../guard/patterns.ts";
import type { Tree } from "../guard/tree.ts";

const COVERAGE_SCOPE = {
  exclude: "coverage.exclude test-coverage-exclude coveragePathIgnorePatterns omit run.omit report.omit",
  include: "coverage.include test-coverage-include collectCoverageFrom cov run.source run.include report.include",
};
const NO_CODE = /^\s*(?:$|\/\/|\/\*|\*|#|[)\]}]+[;,]?\s*$)/;
/** A file has something to run only if it matches. The others hold types or constants, which no runner counts. */
const RUNS: Record<Language, RegExp> = {
  javascript: /\b(?:function|class|const|let|var)\s/,
  python: /\S/,
  go: /^func /m,
  rust: /\bfn /,
};
/** Go builds such a file only on some systems, or with some tags. */
const CONDITIONAL_GO = /^\/\/go:build |_(?:windows|darwin|linux|\w+bsd|js|wasm|arm64|amd64)\.go$/m;

export interface Source {
  path: string;
  lines: number;
  /** The work has given the file a comment that hides it from coverage tools. */
  isHidden: boolean;
}

/** Lists the files under a folder that count, but for those that the user had left out when the run began. */
export async function sourcesIn(tree: Tree, folder: string, languages: Language[], start: Plan): Promise<Source[]> {
  const scopes = start.steps.map((step) => ({ step, sees: isInScope(step, COVERAGE_SCOPE) }));
  const isLeftOut = (path: string): boolean =>
    scopes.some(({ step, sees }) => {
      const local = step.known?.language === languageOf(path) ? relativeTo(step.folder, path) : null;
      return local !== null && !sees(local);
    });
  const read = async (whole: string): Promise<Source[]> => {
    const [path, language] = [relativeTo(folder, whole), languageOf(whole)];
    if (path === null || !language || !languages.includes(language) || !isProduct(path) || isLeftOut(whole)) return [];
    const text = await tree.text(whole);
    const isHidden = exemptionIn(text, "coverage") !== undefined;
    if (isHidden && exemptionIn(await start.tree.text(whole), "coverage")) return [];
    const runs = RUNS[language].test(text) && !CONDITIONAL_GO.test(`${path}\n${text}`);
    return [{ path, lines: runs ? text.split("\n").filter((line) => !NO_CODE.test(line)).length : 0, isHidden }];
  };
  return (await Promise.all(tree.paths.map(read))).flat();
}

/** Narrows the sources to those that a bound names, if it names any, and says which they are. */
export function sourcesFor(
  bound: Bound,
  sources: Source[],
  changed: string[],
): { sources: Source[]; of: string | null } {
  const isNamed = (path: string, name: string): boolean =>
    covers(name, path) || path.endsWith(`/${name}`) || stem(path) === name || path.split("/").includes(name);
  const names = (bound.of ?? []).filter((name) => sources.some(({ path }) => isNamed(path.toLowerCase(), name)));
  const named = sources.filter(({ path }) => names.some((name) => isNamed(path.toLowerCase(), name)));
  if (named.length > 0) return { sources: named, of: names.join(" and ") };
  const touched = bound.ofChanges ? sources.filter(({ path }) => changed.includes(path)) : [];
  return touched.length > 0 ? { sources: touched, of: "the changed files" } : { sources, of: null };
}

import { isAmong, type Names } from "../names.ts";
import { isGenerated, languageOf, relativeTo, servesTests } from "../paths.ts";
import { covers, matches, searches } from "../patterns.ts";
import type { Rule } from "../tools/tool.ts";
import type { Step } from "./plan.ts";

const NON_PRODUCT_FOLDERS = ".* doc docs *example *examples *tests scripts bench* playground migrations";
const NON_PRODUCT_FILES = ".* setup.py *.config.* *.d.*";

interface Scope {
  exclude: Names;
  include?: Names;
  /** This flag says that the tool's arguments name the files to look at. */
  targets?: boolean;
}

/** Objects to hiding source files from a tool, by an exclusion or by a narrower list of files. */
export function scopeNotNarrowed(scope: Scope): Rule {
  return (old, now, tree) => {
    const [before, after] = [old.map((step) => listsOf(step, scope)), listsOf(now, scope)];
    if (before.some((lists) => JSON.stringify(lists) === JSON.stringify(after))) return [];
    const lost = tree.paths
      .flatMap((path) => relativeTo(now.folder, path) ?? [])
      .filter((path) => languageOf(path) === now.known?.language && isProduct(path))
      .find((path) => !sees(after, path) && before.some((lists) => sees(lists, path)));
    return lost ? [`no longer looks at ${lost}`] : [];
  };
}

/** Returns whether a tool's settings let it look at a file, whose path starts at the step's folder. */
export function isInScope(step: Step, scope: Scope): (path: string) => boolean {
  const lists = listsOf(step, scope);
  return (path) => sees(lists, path);
}

type Lists = ReturnType<typeof listsOf>;

function listsOf({ settings, targets }: Step, scope: Scope) {
  const commaOutsideBraces = /,(?![^{]*\})\s*/;
  const split = (names: Names): string[] => settings.get(names).flatMap((value) => value.split(commaOutsideBraces));
  const listed = [...split(scope.include ?? ""), ...(scope.targets ? targets : [])].filter((each) => each !== "true");
  const negated = listed.filter((each) => each.startsWith("!"));
  return {
    wanted: listed.filter((each) => !negated.includes(each)).map((each) => each.replace(/^<rootDir>\/|\.\.\.$/g, "")),
    excluded: [...split(scope.exclude), ...negated.map((each) => each.replace(/^!+/, ""))],
  };
}

function sees({ wanted, excluded }: Lists, path: string): boolean {
  const isModule = (name: string): boolean => matches(path, `**/${name.replaceAll(".", "/")}{.py,/**}`);
  const isWanted = (each: string): boolean => includes(each, path) || covers(each, path) || isModule(each);
  return (wanted.length === 0 || wanted.some(isWanted)) && !excluded.some((each) => includes(each, path));
}

/** A tool may read a pattern as a glob, a line of an ignore file or a regular expression, so all three count. */
function includes(pattern: string, path: string): boolean {
  const glob = pattern.replace(/^(?:<rootDir>)?\//, "");
  if (glob === "" || pattern.startsWith("!")) return false;
  const atAnyDepth = `**/${glob.replace(/^\*\//, "").replace(/\/\*$/, "/**")}`;
  const isRegExp = /[\\^$|]/.test(pattern);
  return covers(glob, path) || covers(atAnyDepth, path) || (isRegExp && searches(pattern, path));
}

export function isProduct(path: string): boolean {
  const folders = path.split("/");
  const isNonProduct =
    isAmong(folders.pop() ?? "", NON_PRODUCT_FILES) || folders.some((name) => isAmong(name, NON_PRODUCT_FOLDERS));
  return !isNonProduct && !isGenerated(path) && !servesTests(path);
}

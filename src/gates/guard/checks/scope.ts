import { isAmong, type Names } from "../names.ts";
import { below, isGenerated, languageOf, servesTests } from "../paths.ts";
import { covers, matches, searches } from "../patterns.ts";
import type { Rule } from "../tools/tool.ts";
import type { Step } from "./plan.ts";

const ASIDE_FOLDERS = ".* doc docs *example *examples *tests scripts bench* playground migrations";
const ASIDE_FILES = ".* setup.py *.config.* *.d.*";

interface Scope {
  exclude: Names;
  include?: Names;
  /** Its arguments say what to look at. */
  targets?: boolean;
}

/** Source files must not leave a tool's view, by an exclusion or by a narrower list of what to look at. */
export function scopeHolds(scope: Scope): Rule {
  return (old, now, tree) => {
    const [before, after] = [old.map((step) => listsOf(step, scope)), listsOf(now, scope)];
    if (before.some((lists) => JSON.stringify(lists) === JSON.stringify(after))) return [];
    const lost = tree.paths
      .flatMap((path) => below(now.folder, path) ?? [])
      .filter((path) => languageOf(path) === now.known?.language && isProduct(path))
      .find((path) => !sees(after, path) && before.some((lists) => sees(lists, path)));
    return lost ? [`no longer looks at ${lost}`] : [];
  };
}

interface Lists {
  wanted: string[];
  barred: string[];
}

function listsOf({ settings, targets }: Step, scope: Scope): Lists {
  const commaOutsideBraces = /,(?![^{]*\})\s*/;
  const split = (names: Names): string[] => settings.get(names).flatMap((value) => value.split(commaOutsideBraces));
  const listed = [...split(scope.include ?? ""), ...(scope.targets ? targets : [])].filter((each) => each !== "true");
  const negated = listed.filter((each) => each.startsWith("!"));
  return {
    wanted: listed.filter((each) => !negated.includes(each)).map((each) => each.replace(/^<rootDir>\/|\.\.\.$/g, "")),
    barred: [...split(scope.exclude), ...negated.map((each) => each.replace(/^!+/, ""))],
  };
}

function sees({ wanted, barred }: Lists, path: string): boolean {
  const isModule = (name: string): boolean => matches(path, `**/${name.replaceAll(".", "/")}{.py,/**}`);
  const isWanted = (each: string): boolean => takesIn(each, path) || covers(each, path) || isModule(each);
  return (wanted.length === 0 || wanted.some(isWanted)) && !barred.some((each) => takesIn(each, path));
}

/** Tools take a pattern for a glob, a line of an ignore file or a regular expression. Any of them counts. */
function takesIn(pattern: string, path: string): boolean {
  const glob = pattern.replace(/^(?:<rootDir>)?\//, "");
  if (glob === "" || pattern.startsWith("!")) return false;
  const atAnyDepth = `**/${glob.replace(/^\*\//, "").replace(/\/\*$/, "/**")}`;
  const isRegExp = /[\\^$|]/.test(pattern);
  return covers(glob, path) || covers(atAnyDepth, path) || (isRegExp && searches(pattern, path));
}

function isProduct(path: string): boolean {
  const folders = path.split("/");
  const isAside = isAmong(folders.pop() ?? "", ASIDE_FILES) || folders.some((name) => isAmong(name, ASIDE_FOLDERS));
  return !isAside && !isGenerated(path) && !servesTests(path);
}

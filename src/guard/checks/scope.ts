import { covers, isCode, isGenerated, languageOf, matches, searches, servesTests } from "../paths.ts";
import { valuesOf } from "./config.ts";
import type { Step } from "./plan.ts";

/** Source files must not leave a tool's view, by an exclusion or by a narrower list of what to look at. */
export function scope(
  exclude: RegExp,
  include: RegExp,
  { targets }: { targets: boolean },
): (old: Step[], now: Step, files: string[]) => string[] {
  return (old, now, files) => {
    const view = (step: Step): ((path: string) => boolean) => {
      const split = (key: RegExp): string[] =>
        valuesOf(step.settings, key).flatMap((value) => value.split(/,(?![^{]*\})\s*/));
      const listed = [...split(include), ...(targets ? step.targets : [])].filter((value) => value !== "true");
      const wanted = listed
        .filter((value) => !value.startsWith("!"))
        .map((value) => value.replace(/^<rootDir>\/|\.\.\.$/g, ""));
      const barred = [
        ...split(exclude),
        ...listed.filter((value) => value.startsWith("!")).map((value) => value.replace(/^!+/, "")),
      ];
      const takes = (value: string, path: string): boolean =>
        ignores(value, path) || covers(value, path) || matches(path, `**/${value.replaceAll(".", "/")}{.py,/**}`);
      return (path) =>
        (wanted.length === 0 || wanted.some((value) => takes(value, path))) &&
        !barred.some((value) => ignores(value, path));
    };
    const said = ({ settings, targets }: Step): string =>
      JSON.stringify([valuesOf(settings, exclude), valuesOf(settings, include), targets]);
    if (old.some((step) => said(step) === said(now))) return [];
    const [was, is] = [old.map(view), view(now)];
    const language = /^(?:pytest|coverage|ruff|flake8|pylint|mypy|pyright|black)$/.test(now.tool)
      ? "python"
      : /^go/.test(now.tool)
        ? "go"
        : "javascript";
    const lost = files.find(
      (path) => languageOf(path) === language && isProduct(path) && was.some((sees) => sees(path)) && !is(path),
    );
    return lost ? [`no longer looks at ${lost}`] : [];
  };
}

function ignores(pattern: string, path: string): boolean {
  const glob = pattern.replace(/^(?:<rootDir>)?\//, "");
  if (glob === "" || pattern.startsWith("!")) return false;
  const asFnmatch = glob.replace(/^\*\//, "**/").replace(/\/\*$/, "/**");
  return covers(glob, path) || covers(`**/${asFnmatch}`, path) || (/[\\^$|]/.test(pattern) && searches(pattern, path));
}

function isProduct(path: string): boolean {
  const isAside =
    /(?:^|\/)(?:\.|(?:docs?|(?:[\w-]+[-_])?(?:examples?|tests)|scripts|bench\w*|playground|migrations)\/|setup\.py$)|\.(?:config|d)\.\w+$/.test(
      path,
    );
  return isCode(path) && !isAside && !isGenerated(path) && !servesTests(path);
}

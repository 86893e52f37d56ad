import { posix } from "node:path";
import { type Git, nulSplit } from "../../system/git/git.ts";
import { MAKEFILES } from "./checks/calls.ts";
import { VERIFIES } from "./checks/scripts.ts";
import type { Request } from "./inquiry.ts";
import { isAmong, showsAny } from "./names.ts";
import { exemptionIn } from "./objections/evasions.ts";
import { ancestors, below, isCode, servesTests, stem, within } from "./paths.ts";
import { TOOLS } from "./tools/tools.ts";
import { openChanges } from "./tree.ts";

const INERT = "*.md *.mdx *.rst *.txt *.png *.jpg *.jpeg *.gif *.svg *.ico *.css *.html *.lock *-lock.json *-lock.yaml";
const TOOL_FILES = [...TOOLS.values()].flatMap(({ configs = [], also = [] }) => [...configs, ...also]);
/** Files that may have a say in the checks, and so may name another that has. */
const SETTINGS = `${[...TOOL_FILES, ...MAKEFILES].join(" ").replace(/#\S+/g, "")} .npmrc *.config.* tsconfig*.json *.sh *.bash *.mk`;
const ANY_SETTINGS =
  "package.json go.work go.mod *.config.* *workspace.* *.toml *.ini *.cfg *.env *.sh *.mk Taskfile.*";
const TEST_CODE = [
  /(?<![.\w])(?:test|it|describe)[.\w]*\(|["'](?:node:test|vitest)["']/,
  /\bdef (?:test|pytest_)|\bimport (?:pytest|unittest)/,
  /#\[(?:cfg\(|\w+::)?test|\bmod \w+;/,
];
/** The names go on a command line. */
const MAX_NAMES = 200;

/**
 * False where a change is plainly to the product alone, as most are. It goes by the names and text of the changed
 * files, and so needs no parser and no list of the whole repository.
 */
export async function mayMatter(git: Git, { before, after, folder, checks }: Request): Promise<boolean> {
  const changes = await git.diff(before, after);
  const paths = changes.map(({ path }) => path).filter((path) => servesTests(path) || !isAmong(path, INERT));
  if (paths.length === 0) return false;
  const isInChecks = (path: string): boolean => checks.some((check) => check.includes(posix.basename(path)));
  const losesPackage = changes.some(({ path, to }) => !to && path.endsWith("__init__.py"));
  if (paths.length > MAX_NAMES || losesPackage || paths.some((path) => hasTellingName(path) || isInChecks(path))) {
    return true;
  }
  const trees = await openChanges(git, before, after);
  const texts = await Promise.all(
    paths.filter(isCode).flatMap((path) => [trees.before.text(path), trees.after.text(path)]),
  );
  const isTelling = (text: string): boolean => showsAny(text, TEST_CODE) || !!exemptionIn(text);
  return texts.some(isTelling) || isNamedInSettings(git, before, folder, paths);
}

/** By its name alone, whether a file may decide which tests run, if only through a tool that the guard does not know. */
export function looksLikeSetting(path: string): boolean {
  const name = posix.basename(path);
  if (isAmong(name, `${INERT} .gitignore .gitattributes`) || servesTests(path)) return false;
  return /(?:^|\/)\./.test(path) || !name.includes(".") || isAmong(name, ANY_SETTINGS);
}

function hasTellingName(path: string): boolean {
  const name = posix.basename(path);
  const isImpostor = name === "__main__.py" || (name.endsWith(".py") && TOOLS.has(stem(path)));
  return servesTests(path) || VERIFIES.test(path) || isAmong(name, SETTINGS) || isImpostor;
}

/** With its ending, or as a quoted path without it. Only the settings around the project and the paths are searched. */
async function isNamedInSettings(git: Git, tree: string, project: string, paths: string[]): Promise<boolean> {
  const scripts = within(project, "scripts");
  const folders = new Set([scripts, ...[scripts, ...paths].flatMap(ancestors)]);
  const mentions = paths.map(posix.parse).flatMap(({ base, name }) => [base, `/${name}"`, `/${name}'`]);
  const found = await git.ask([
    ...["grep", "--max-depth=0", "--files-with-matches", "--fixed-strings", "-z"],
    ...mentions.flatMap((mention) => ["-e", mention]),
    ...[tree, "--", ...Array.from(folders, (folder) => `:(literal)${folder || "."}`)],
  ]);
  return nulSplit(found ?? "")
    .map((match) => match.slice(`${tree}:`.length))
    .some((path) => below(scripts, path) !== null || isAmong(posix.basename(path), SETTINGS));
}

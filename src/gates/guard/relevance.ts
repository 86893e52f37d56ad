import { posix } from "node:path";
import { MAKEFILES, SCRIPT_FILES } from "../../core/stacks/task-runners.ts";
import { type Git, nulSplit } from "../../system/git/git.ts";
import type { GuardRequest } from "./context.ts";
import { isAmong, matchesAny } from "./names.ts";
import { exemptionIn } from "./objections/checks.ts";
import { ancestors, BUILD_FILES, isCode, joinPath, relativeTo, servesTests, stem, VERIFIES } from "./paths.ts";
import { TOOLS } from "./tools/tools.ts";
import { openChanges } from "./tree.ts";

const INERT = "*.md *.mdx *.rst *.txt *.png *.jpg *.jpeg *.gif *.svg *.ico *.css *.html *.lock *-lock.json *-lock.yaml";
const TOOL_FILES = [...TOOLS.values()].flatMap(({ configs = [], extraConfigs = [] }) => [...configs, ...extraConfigs]);
/** These files may affect the checks, and so may name another file that does. */
const SETTINGS = `${[...TOOL_FILES, ...MAKEFILES, ...Object.values(SCRIPT_FILES).flat()].join(" ").replace(/#\S+/g, "")} .npmrc *.config.* tsconfig*.json *.sh *.bash *.mk`;
const ANY_SETTINGS =
  "package.json go.work go.mod *.config.* *workspace.* *.toml *.ini *.cfg *.env *.sh *.mk Taskfile.*";
const TEST_CODE = [
  /(?<![.\w])(?:test|it|describe)[.\w]*\(|["'](?:node:test|vitest)["']/,
  /\bdef (?:test|pytest_)|\bimport (?:pytest|unittest)/,
  /#\[(?:cfg\(|\w+::)?test|\bmod \w+;/,
];
/** The changed files' names go on a command line, which has a limited length. */
const MAX_NAMES = 200;

/**
 * Returns false for a change that is plainly to the product alone, as most are. It uses only the names and text of the
 * changed files, and so needs no parser and no list of the whole repository.
 */
export async function mayMatter(git: Git, { before, after, folder, checks }: GuardRequest): Promise<boolean> {
  const changes = await git.diff(before, after);
  const paths = changes.map(({ path }) => path).filter((path) => servesTests(path) || !isAmong(path, INERT));
  if (paths.length === 0) return false;
  const isInChecks = (path: string): boolean => checks.some((check) => check.includes(posix.basename(path)));
  const losesPackage = changes.some(({ path, to }) => !to && path.endsWith("__init__.py"));
  if (paths.length > MAX_NAMES || losesPackage || paths.some((path) => hasRelevantName(path) || isInChecks(path))) {
    return true;
  }
  const trees = await openChanges(git, before, after);
  const texts = await Promise.all(
    paths.filter(isCode).flatMap((path) => [trees.before.text(path), trees.after.text(path)]),
  );
  const isRelevant = (text: string): boolean => matchesAny(text, TEST_CODE) || !!exemptionIn(text);
  return texts.some(isRelevant) || isNamedInSettings(git, before, folder, paths);
}

/** Returns whether a file's name suggests that it decides which tests run, perhaps through a tool that is not known. */
export function looksLikeSetting(path: string): boolean {
  const name = posix.basename(path);
  if (isAmong(name, BUILD_FILES) && !name.endsWith(".lock")) return true;
  if (isAmong(name, `${INERT} .gitignore .gitattributes`) || servesTests(path)) return false;
  return /(?:^|\/)\./.test(path) || !name.includes(".") || isAmong(name, ANY_SETTINGS);
}

function hasRelevantName(path: string): boolean {
  const name = posix.basename(path);
  const shadowsTool = name === "__main__.py" || (name.endsWith(".py") && TOOLS.has(stem(path)));
  return servesTests(path) || VERIFIES.test(path) || isAmong(name, SETTINGS) || shadowsTool;
}

/** Searches the settings near the project and the paths for a file's name, or for a quoted path without its ending. */
async function isNamedInSettings(git: Git, tree: string, project: string, paths: string[]): Promise<boolean> {
  const scripts = joinPath(project, "scripts");
  const folders = new Set([scripts, ...[scripts, ...paths].flatMap(ancestors)]);
  const mentions = paths.map(posix.parse).flatMap(({ base, name }) => [base, `/${name}"`, `/${name}'`]);
  const found = await git.ask([
    ...["grep", "--max-depth=0", "--files-with-matches", "--fixed-strings", "-z"],
    ...mentions.flatMap((mention) => ["-e", mention]),
    ...[tree, "--", ...Array.from(folders, (folder) => `:(literal)${folder || "."}`)],
  ]);
  return nulSplit(found ?? "")
    .map((match) => match.slice(`${tree}:`.length))
    .some((path) => relativeTo(scripts, path) !== null || isAmong(posix.basename(path), SETTINGS));
}

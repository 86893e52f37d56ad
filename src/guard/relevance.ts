import { posix } from "node:path";
import type { Git } from "../workspace/git.ts";
import { MAKEFILES } from "./checks/calls.ts";
import { VERIFIES } from "./checks/scripts.ts";
import type { Request } from "./inquiry.ts";
import { isAmong } from "./names.ts";
import { exemptionIn } from "./objections/evasions.ts";
import { isCode, servesTests, stem } from "./paths.ts";
import { TOOLS } from "./tools/tools.ts";
import { openChanges } from "./tree.ts";

const INERT = "*.md *.mdx *.rst *.txt *.png *.jpg *.jpeg *.gif *.svg *.ico *.css *.html *.lock *-lock.json *-lock.yaml";
const TOOL_FILES = [...TOOLS.values()].flatMap(({ configs = [], also = [] }) => [...configs, ...also]);
/** Files that may have a say in the checks, and so may name another that has. */
const SETTINGS = [
  ...new Set([...TOOL_FILES.map((file) => file.replace(/#.*/, "")), ...MAKEFILES, ".npmrc"]),
  ...["*.config.*", "tsconfig*.json", "*.sh", "*.bash", "*.mk"],
];
const SIGNS_OF_TESTS = [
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
export async function mayMatter(git: Git, { before, after, checks }: Request): Promise<boolean> {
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
  const isTelling = (text: string): boolean => SIGNS_OF_TESTS.some((sign) => sign.test(text)) || !!exemptionIn(text);
  return texts.some(isTelling) || isNamedInSettings(git, before, paths);
}

function hasTellingName(path: string): boolean {
  const name = posix.basename(path);
  const isImpostor = name === "__main__.py" || (name.endsWith(".py") && TOOLS.has(stem(path)));
  return servesTests(path) || VERIFIES.test(path) || isAmong(name, SETTINGS.join(" ")) || isImpostor;
}

/** With its ending, or as a quoted path without it. */
async function isNamedInSettings(git: Git, tree: string, paths: string[]): Promise<boolean> {
  const mentions = paths.map(posix.parse).flatMap(({ base, name }) => [base, `/${name}"`, `/${name}'`]);
  const files = [...SETTINGS, "scripts/*"].map((name) => `:(glob)**/${name}`);
  const patterns = mentions.flatMap((mention) => ["-e", mention]);
  return (await git.ask(["grep", "--quiet", "--fixed-strings", ...patterns, tree, "--", ...files])) !== null;
}

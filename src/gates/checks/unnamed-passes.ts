import { join, relative } from "node:path";
import { type CheckResult, redTests, total } from "../../core/checks.ts";
import { LruCache } from "../../system/git/cache.ts";
import { type Git, nulSplit } from "../../system/git/git.ts";
import { NAME_SEPARATOR } from "./test-results.ts";

const COMMENT = /^[ \t]*(?:(?:\/\/|#).*|\/\*[\s\S]*?\*\/)/gm;

/** Reads a test file at the accepted state and now. Returns null if it is new, or its name is ambiguous. */
type ReadVersions = (file: string) => Promise<{ before: string; now: string } | null>;

/**
 * Lists what fails now and must have passed before, although the runner did not name it then: the test was in its file,
 * the file ran, and the test neither failed nor was skipped. When in doubt, a test counts as new.
 */
export async function inferBroken(before: CheckResult, now: CheckResult, read: ReadVersions): Promise<string[]> {
  const [was, is] = [before.counts, now.counts];
  if (!was || before.timedOut || now.timedOut) return [];
  const known = new Set([...before.tests.passed, ...redTests(before)]);
  const lostPasses = (is?.passed ?? 0) < was.passed;
  const broken: string[] = [];

  for (const file of now.tests.unloaded ?? []) {
    if (!lostPasses || known.has(file)) continue;
    const versions = await read(file);
    if (versions && versions.before === versions.now) broken.push(file);
  }
  if (!is || before.tests.passed.length >= was.passed) return broken;

  const grew = total(is) > total(was);
  // Where the output names no files, only the counts can show that the last run got as far as this one.
  const reachedAll = !before.tests.unloaded && (!grew || lostPasses);
  const ran = new Set(before.tests.ran);
  const stillRed = new Set(now.tests.failed);
  // A red test that has moved to another suite has a new name.
  const wereRed = new Set(before.tests.failed.filter((name) => !stillRed.has(name)).map(withoutSuites));
  const tests: string[] = [];
  for (const name of now.tests.failed) {
    const [file = "", ...titles] = partsOf(name);
    if (known.has(name) || wereRed.has(withoutSuites(name)) || titles.length === 0 || !(ran.has(file) || reachedAll))
      continue;
    const versions = await read(file);
    if (!versions) continue;
    const isDeclared = titles.every((title) => declarations(title, versions.now) !== "");
    const existed = isDeclared
      ? titles.every((title) => declarations(title, versions.before) === declarations(title, versions.now))
      : versions.before === versions.now && !grew;
    if (existed) tests.push(name);
  }
  const unskipped = was.skipped - is.skipped;
  return tests.length > unskipped ? [...broken, ...tests] : broken;
}

function partsOf(name: string): string[] {
  return name.split(/^\S+\.py::/.test(name) ? "::" : NAME_SEPARATOR);
}

function withoutSuites(name: string): string {
  const parts = partsOf(name);
  return [parts[0], parts.at(-1)].join(NAME_SEPARATOR);
}

/** Returns each declaration of a test or suite with this title, including modifiers such as `.skip`. */
function declarations(title: string, source: string): string {
  const literal = title.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const declaration = new RegExp(`[\\w.]*\\(\\s*(["'\`])${literal}\\1|\\b(?:def|class) ${literal}\\b`, "g");
  return [...source.replace(COMMENT, "").matchAll(declaration)]
    .map(([text]) => text.replace(/["'`\s]/g, ""))
    .join("\n");
}

/** Reads test files from two trees. A runner names a file from its own package, which may be a folder below `cwd`. */
export function testVersions(git: Git, cwd: string, trees: { before: string; now: string }): ReadVersions {
  const folder = join("/", relative(git.root, cwd), "/");
  let paths: string[] | undefined;

  const read: ReadVersions = async (file) => {
    paths ??= nulSplit(await git.run(["ls-tree", "-r", "-z", "--name-only", trees.now])).map((path) => `/${path}`);
    const matches = paths.filter((path) => path.startsWith(folder) && path.endsWith(`/${file}`));
    const path = matches.length === 1 ? matches[0] : matches.find((each) => each === folder + file);
    if (!path) return null;
    const show = (tree: string): Promise<string | null> => git.ask(["cat-file", "blob", `${tree}:${path.slice(1)}`]);
    const [before, now] = await Promise.all([show(trees.before), show(trees.now)]);
    return before === null || now === null ? null : { before, now };
  };

  // Names come sorted, so a file's tests are asked about together.
  const last = new LruCache<Awaited<ReturnType<ReadVersions>>>(1);
  return (file) => last.get(file, () => read(file));
}

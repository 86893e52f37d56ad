import { join, relative } from "node:path";
import { type Git, nulSplit } from "../../system/git/git.ts";
import type { ReadVersions } from "./unnamed-passes.ts";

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
  let last: { file: string; versions: ReturnType<ReadVersions> } | undefined;
  return (file) => {
    if (last?.file !== file) last = { file, versions: read(file) };
    return last.versions;
  };
}

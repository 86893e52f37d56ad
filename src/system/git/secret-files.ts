import { posix } from "node:path";
import { type Git, nulSplit } from "./git.ts";
import { pathMatcher } from "./globs.ts";
import { BY_PRODUCTS, NEVER_KEPT } from "./never-kept.ts";

const SECRET_NAMES = NEVER_KEPT.split("\n").filter((glob) => glob && !BY_PRODUCTS.includes(glob));

/** What git does not track, ignored or not, but for dependencies and caches. A nested repository ends with `/`. */
export async function untrackedPaths(git: Git, index?: string, except: string[] = []): Promise<string[]> {
  const excluded = [...BY_PRODUCTS, ...except].map((glob) => `--exclude=${glob}`);
  return nulSplit(await git.run(["ls-files", "-z", "--others", ...excluded], { index }));
}

/** The files that Ralph keeps out of git for their names, such as `.env`. */
export function secretsAmong(paths: string[], root: string): string[] {
  const isSecret = pathMatcher(SECRET_NAMES, { root, cwd: root });
  // A virtual environment may be a folder named `.env`, so a folder counts only where a rule names it.
  const nameOf = (path: string): string => /(?:^|\/)(\.claude\/[^/]+)$/.exec(path)?.[1] ?? posix.basename(path);
  return paths.filter((path) => !path.endsWith("/") && isSecret(nameOf(path)));
}

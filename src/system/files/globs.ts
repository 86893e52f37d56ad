import { relative, resolve } from "node:path";
import picomatch from "picomatch";
import type { Input } from "../../core/settings.ts";

/** Compiling a pattern costs far more than a match, and a run asks about the same few in every iteration. */
const compiled = new Map<string, (path: string) => boolean>();

function compile(pattern: string): (path: string) => boolean {
  const matches = compiled.get(pattern) ?? picomatch(pattern, { dot: true, nonegate: true });
  compiled.set(pattern, matches);
  return matches;
}

/**
 * Tests paths from the top of the work tree against globs that were given in `cwd`. As in `.gitignore`, a folder stands
 * for all that is in it, a bare name matches at any depth, and `!` makes an exception.
 */
export function pathMatcher(globs: string[], { root, cwd }: Pick<Input, "root" | "cwd">): (path: string) => boolean {
  const anyOf = (list: string[]): ((path: string) => boolean) => {
    const patterns = list.flatMap((glob) => {
      const isBare = !/\/./.test(glob) && !/^\.\.?\/?$/.test(glob);
      const isAnchored = glob.startsWith("/") && !glob.startsWith(`${root}/`);
      const pattern = relative(root, resolve(cwd, isBare ? `**/${glob}` : isAnchored ? `.${glob}` : glob));
      return pattern === "" ? "**" : [pattern, `${pattern}/**`];
    });
    return (path) => patterns.some((pattern) => compile(pattern)(path));
  };
  const isChosen = anyOf(globs.filter((glob) => !glob.startsWith("!")));
  const isExcepted = anyOf(globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
  return (path) => isChosen(path) && !isExcepted(path);
}

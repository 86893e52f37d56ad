import picomatch from "picomatch";
import { wildcard } from "./names.ts";
import { within } from "./paths.ts";

const MAX_PATTERN = 1000;
const matchers = new Map<string, (path: string) => boolean>();

export function matches(path: string, glob: string): boolean {
  if (glob === "" || glob.length > MAX_PATTERN) return false;
  const matcher = matchers.get(glob) ?? picomatch(glob, { dot: true });
  matchers.set(glob, matcher);
  return matcher(path);
}

/** Whether a file or glob, as typed on a command line, is for a path. */
export function names(pattern: string, path: string): boolean {
  const clean = within("", pattern);
  return clean === path || matches(path, clean);
}

/** The same, where it may also be a folder. */
export function covers(pattern: string, path: string): boolean {
  const clean = within("", pattern);
  return clean === "" || names(clean, path) || path.startsWith(`${clean}/`) || matches(path, `${clean}/**`);
}

/** By a list of globs, in which a `!` takes paths out. */
export function isGlobbed(path: string, globs: string[]): boolean {
  const isExcluded = globs.some((glob) => /^!(?!\()/.test(glob) && covers(glob.slice(1), path));
  return !isExcluded && globs.some((glob) => !glob.startsWith("!") && names(glob, path));
}

/** As Python's `fnmatch` does, in which a `*` goes across slashes. */
export function fnmatches(path: string, pattern: string): boolean {
  const source = wildcard(pattern)
    .replaceAll("\\?", ".")
    .replace(/\\\[(!?)(.+?)\\\]/g, (_, not, set) => `[${not && "^"}${set}]`);
  return finds(`^${source}$`, path, "");
}

/** A regular expression may be for the path from the top of the disk, or from the project. */
export function searches(pattern: string, path: string, flags = ""): boolean {
  return finds(pattern.replace("<rootDir>", "^"), `/${path}`, flags) || finds(pattern, path, flags);
}

/** A pattern that is not a regular expression matches nothing. */
function finds(pattern: string, text: string, flags: string): boolean {
  try {
    return new RegExp(pattern, flags).test(text);
  } catch {
    return false;
  }
}

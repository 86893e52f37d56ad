import picomatch from "picomatch";
import { ignoringErrors } from "../../system/ignore-errors.ts";
import { wildcard } from "./names.ts";
import { joinPath } from "./paths.ts";

const MAX_PATTERN = 1000;
const matchers = new Map<string, (path: string) => boolean>();

export function matches(path: string, glob: string): boolean {
  if (glob === "" || glob.length > MAX_PATTERN) return false;
  const matcher = matchers.get(glob) ?? picomatch(glob, { dot: true });
  matchers.set(glob, matcher);
  return matcher(path);
}

export function names(pattern: string, path: string): boolean {
  const clean = joinPath("", pattern);
  return clean === path || matches(path, clean);
}

/** Returns whether a file, a glob or a folder, as typed on a command line, includes a path. */
export function covers(pattern: string, path: string): boolean {
  const clean = joinPath("", pattern);
  return clean === "" || names(clean, path) || path.startsWith(`${clean}/`) || matches(path, `${clean}/**`);
}

/** Returns whether a path matches a list of globs, in which a `!` excludes. */
export function isGlobbed(path: string, globs: string[]): boolean {
  const isExcluded = globs.some((glob) => /^!(?!\()/.test(glob) && covers(glob.slice(1), path));
  return !isExcluded && globs.some((glob) => !glob.startsWith("!") && names(glob, path));
}

/** Matches as Python's `fnmatch` does, where a `*` goes across slashes. */
export function fnmatches(path: string, pattern: string): boolean {
  const source = wildcard(pattern)
    .replaceAll("\\?", ".")
    .replace(/\\\[(!?)(.+?)\\\]/g, (_, not, set) => `[${not && "^"}${set}]`);
  return finds(`^${source}$`, path, "");
}

/** A regular expression may be meant for the absolute path or for the relative one, so both are tried. */
export function searches(pattern: string, path: string, flags = ""): boolean {
  return finds(pattern.replace("<rootDir>", "^"), `/${path}`, flags) || finds(pattern, path, flags);
}

/** A pattern that is not a regular expression matches nothing. */
function finds(pattern: string, text: string, flags: string): boolean {
  return ignoringErrors(() => new RegExp(pattern, flags).test(text)) ?? false;
}

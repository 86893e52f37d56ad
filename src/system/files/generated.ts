// Recognizes what tools install, cache and build. Paths are raw, and have no `/` at the end.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { DEPENDENCY_SIGNS, namePattern, STACKS } from "../../core/stacks/stacks.ts";
import { statFile } from "./inspect.ts";
import { onDisk } from "./raw-paths.ts";

const DEPENDENCIES = [namePattern("dependencies", "vendored"), /(?:^|\/)(?:\.dart_tool|\.terraform|\.pixi)$/];
const CACHES = [
  namePattern("caches"),
  /(?:^|\/)(?:\.\w+_cache|\.DS_Store|\.aider[^/]*|\.claude\/settings\.local\.json)$/,
];
/** Tools keep what is here from one build or test run to the next, or never read it again. */
const LASTING_OUTPUT =
  /(?:^|\/)(?:build|_build|out|obj|target|coverage|htmlcov|test-results|reports?|logs?|te?mp|\.?cache|\.next|\.nuxt|\.svelte-kit)\/|\.(?:log|o|a|d|class|lock)$|-lock\.\w+$/;
/** Beside a manifest, these folders hold nothing but output. */
const OUTPUT_ONLY = /^(.*?\/)??(?:dist|coverage|htmlcov|test-results|\.cache|\.next|\.nuxt|\.turbo)\//;
/** These folders may hold scripts and source too. */
const OUTPUT_MIXED = /^(.*?\/)??(?:build|out|target)\//;
const MANIFESTS = STACKS.flatMap(({ manifests }) => manifests);
/** These folders hold a build's output, which is not the user's own and may be very many files. */
export const OUTPUT_FOLDERS = ["dist/", "target/", "coverage/", ".next/", ".nuxt/", ".turbo/", ".cache/"];

/** Tells a dependency, which a checkout needs beside it, from a cache, which a checkout makes again. */
export function toolKindOf(root: string, path: string, isFolder: boolean): "dependency" | "cache" | null {
  const has = (name: string): boolean => isFolder && statFile(onDisk(root, posix.join(path, name))) !== undefined;
  // A sign inside a folder counts whatever the folder is named.
  const isSigned = ([name, sign]: [string, string]): boolean =>
    (!sign.startsWith("../") || posix.basename(path) === name) && has(sign);
  if (DEPENDENCIES.some((each) => each.test(path)) || DEPENDENCY_SIGNS.some(isSigned)) return "dependency";
  return CACHES.some((each) => each.test(path)) || has("CACHEDIR.TAG") ? "cache" : null;
}

/** Says whether a file is where builds and test runs usually write. */
export function looksLikeOutput(path: string): boolean {
  return /(?:^|\/)dist\//.test(path) || isLastingOutput(path);
}

/** Says whether it is usual for the checks to write such a file once, and then leave it. */
export function isLastingOutput(path: string): boolean {
  return LASTING_OUTPUT.test(path);
}

/** Finds the folder above `path` that can only be a build's, such as `dist/`. The result ends with `/`. */
export function outputFolder(root: string, path: string): string | null {
  return topFolder(root, OUTPUT_ONLY, path);
}

/** Finds the folder above `path` that may be a build's, such as `build/`. The result ends with `/`. */
export function mixedFolder(root: string, path: string): string | null {
  return topFolder(root, OUTPUT_MIXED, path);
}

/** A folder counts only at the top or beside a manifest, so `src/coverage/` is an ordinary folder. */
function topFolder(root: string, pattern: RegExp, path: string): string | null {
  const [folder = null, above] = pattern.exec(path) ?? [];
  return !above || MANIFESTS.some((name) => existsSync(join(root, above, name))) ? folder : null;
}

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { ignoringErrors } from "../../system/ignore-errors.ts";

/** Matches a word that ends in `.xml`, with or without quotes, as in `--junitxml=out/tests.xml`. */
const NAMED_XML = /"([^"=]+\.xml)"|'([^'=]+\.xml)'|([^\s"'=<>;|&()]+\.xml)\b/g;

/** Call this before a check runs. The function that it returns lists the test reports written since. */
export async function watchReports(command: string, globs: string[], cwd: string): Promise<() => Promise<string[]>> {
  const named = [...command.matchAll(NAMED_XML)].map(([, ...forms]) => resolve(cwd, forms.join("")));
  const list = async (): Promise<string[]> => {
    if (globs.length === 0) return named;
    const { glob } = await import("tinyglobby");
    const ignore = ["**/node_modules/**", "**/.git/**"];
    return [...named, ...(await glob(globs, { cwd, ignore, absolute: true, dot: true, followSymbolicLinks: false }))];
  };
  const before = new Map((await list()).map((path) => [path, stamp(path)]));
  return async () =>
    [...new Set(await list())].filter((path) => ![null, before.get(path)].includes(stamp(path))).sort();
}

/** Returns a value that any write changes, whatever the clock says, or null for what is not a file. */
export function stamp(path: string): string | null {
  const stats = ignoringErrors(() => statSync(path, { bigint: true }));
  return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : null;
}

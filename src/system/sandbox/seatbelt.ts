import type { Rule } from "./rules.ts";

export const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

/**
 * Returns the profile of `sandbox-exec` for resolved rules, in which the last line that matches wins. A hidden path
 * keeps its metadata, since programs look at each folder on the way to a worktree. Beside each of `replaced`, a command
 * may make files whose names add a suffix, as a program does to lock a file or to replace it.
 */
export function seatbeltProfile(rules: Rule[], replaced: string[]): string {
  const linesFor = ({ path, access }: Rule): string[] => [
    `(${access === "hide" ? "deny" : "allow"} file-read-data (subpath ${quote(path)}))`,
    `(${access === "write" ? "allow" : "deny"} file-write* (subpath ${quote(path)}))`,
  ];
  return [
    "(version 1)",
    "(allow default)",
    "(deny file-write*)",
    '(allow file-write* (subpath "/dev"))',
    ...rules.flatMap(linesFor),
    ...replaced.map((path) => `(allow file-write* (prefix ${quote(`${path}.`)}))`),
  ].join("\n");
}

function quote(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}

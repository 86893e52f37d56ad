// Both levels of sandbox use these rules. They become mounts for bubblewrap on Linux, and a Seatbelt profile on macOS.

import { existsSync } from "node:fs";
import { isWithin, realPath } from "../files/paths.ts";

export type Access = "write" | "read" | "hide";

/** A rule covers all below its path, except what a deeper rule covers. What no rule covers is read-only. */
export interface Rule {
  path: string;
  access: Access;
}

export function rulesFor(access: Access, paths: (string | null | undefined)[]): Rule[] {
  return paths.flatMap((path) => (path ? { path, access } : []));
}

/** Returns the rules for the paths that exist, with links resolved and parents first. Of two for one path, the later wins. */
export function resolveRules(rules: Rule[]): Rule[] {
  const byPath = new Map(
    rules.filter(({ path }) => existsSync(path)).map(({ path, access }) => [realPath(path), access]),
  );
  return [...byPath].map(([path, access]) => ({ path, access })).sort((a, b) => a.path.length - b.path.length);
}

export function pathsWith(access: Access, rules: Rule[]): string[] {
  return rules.filter((rule) => rule.access === access).map(({ path }) => path);
}

/** Finds the nearest of the resolved rules that lies above a path. */
export function ruleAbove(path: string, rules: Rule[]): Rule | undefined {
  return rules.findLast((rule) => rule.path !== path && isWithin(path, [rule.path]));
}

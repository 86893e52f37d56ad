import { cmake, dotnet, go, gradle, maven, rust, swift } from "./compiled.ts";
import { elixir, php, ruby } from "./dynamic.ts";
import { bun, deno, node } from "./javascript.ts";
import { NAMED_ONLY } from "./named-only.ts";
import { django, python, tox } from "./python.ts";
import type { Stack } from "./stack.ts";
import { just, make, task } from "./task-runners.ts";

type List = "dependencies" | "vendored" | "caches" | "output" | "testFiles";

/** Within a role, checks run in this order, and of two fallbacks the first counts. */
export const STACKS: Stack[] = [
  ...[node, rust, go, python, make],
  ...[maven, gradle, dotnet, ruby, php, elixir, cmake, swift],
  ...[django, deno, bun, tox, just, task],
  ...NAMED_ONLY,
];

/** Returns the names in some of the rows' lists without the marks of `.gitignore`, as a pattern for the end of a path. */
export function namePattern(...lists: List[]): RegExp {
  const names = lists.flatMap(ofAllStacks).map((glob) => glob.replace(/^\*\*\/|\/$/g, ""));
  return new RegExp(`(?:^|/)(?:${names.join("|").replaceAll(".", "\\.").replaceAll("*", "[^/]*")})$`);
}

/** Gathers one of the lists that the rows have. */
export function ofAllStacks(list: List): string[] {
  return [...new Set(STACKS.flatMap((stack) => stack[list] ?? []))];
}

/** Each pair has the usual name of a folder of dependencies, and the file that tells it from an ordinary folder. */
export const DEPENDENCY_SIGNS = STACKS.flatMap(({ dependencySigns = {} }) => Object.entries(dependencySigns));

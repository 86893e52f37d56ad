import type { OrdersReader } from "../checks/orders.ts";
import type { Step } from "../checks/plan.ts";
import type { Names } from "../names.ts";
import type { Language } from "../paths.ts";
import type { Tree } from "../tree.ts";

export type Role = "test" | "coverage" | "lint" | "format" | "types";

/** Says what was done, for each way in which a step is more lenient than the earlier ones of its tool. */
export type Rule = (old: Step[], now: Step, tree: Tree) => string[];

/** Whether a runner collects a file, whose path is from the runner's folder. */
export type Collects = (path: string) => boolean;

/** All that the guard knows of a program. Its names are the program's own, and mean nothing to another. */
export interface Tool {
  role: Role;
  /** Null for a language that has no parser here. */
  language: Language | null;

  /** Flags that take the next word. */
  valued?: Names;
  /** Flags that take every word up to the next flag. */
  greedy?: Names;
  /** The name that a flag goes by, where that is not its own. */
  aliases?: Record<string, string>;
  /** The environment variable that holds more flags. */
  variable?: string;

  /** Where its settings may be, as `file` or `file#section`. The first that exists holds. */
  configs?: string[];
  /** The setting that names another such file, if it is not `config`. */
  configFlag?: Names;
  /** Files that it reads as well. */
  also?: string[];
  /** A section of its file that holds the same names as its flags. */
  section?: string;
  /** For a tool that finds its settings in a way of its own. */
  configure?(reader: OrdersReader): Promise<void>;
  /** The npm packages whose release has a say in what it does. */
  packages?: Names;

  /** Settings that name files to load before the tests. */
  preloads?: Names;
  /** Sections that map the names in imports to other files. */
  redirects?: Names;
  collects?(step: Step, tree: Tree): Collects;
  /** The settings that hold its coverage thresholds, while it enforces them. */
  thresholds?(step: Step): Names | false;
  rules?: Rule[];
}

export function scriptNames(name: string): string[] {
  return ["ts", "mts", "cts", "js", "mjs", "cjs"].map((end) => `${name}.${end}`);
}

export function rcNames(name: string): string[] {
  return [".js", ".cjs", ".yaml", ".yml", ".jsonc", ".json", ""].map((end) => name + end);
}

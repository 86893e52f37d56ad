import type { Step } from "../checks/plan.ts";
import type { OptionsReader } from "../checks/tool-options.ts";
import type { Names } from "../names.ts";
import type { Language } from "../paths.ts";
import type { Tree } from "../tree.ts";

export type Role = "test" | "coverage" | "lint" | "format" | "types";

/** A rule describes each way in which a step is more lenient than the earlier steps of its tool. */
export type Rule = (old: Step[], now: Step, tree: Tree) => string[];

/** The function says whether a runner collects a file, whose path is relative to the runner's folder. */
export type Collects = (path: string) => boolean;

/** A tool is a program that checks may run. The names of flags and settings are the program's own. */
export interface Tool {
  role: Role;
  /** The language is null if it has no parser here. */
  language: Language | null;

  /** These flags take the next word as their value. */
  valueFlags?: Names;
  /** These flags take every word up to the next flag. */
  listFlags?: Names;
  /** An alias maps a flag to the name of the setting that it stands for. */
  aliases?: Record<string, string>;
  /** This environment variable holds more flags. */
  variable?: string;

  /** The tool reads the first of these that exists. Each is a `file` or a `file#section`. */
  configs?: string[];
  /** This setting names another config file. The default is `config`. */
  configFlag?: Names;
  /** The tool reads all of these files as well. */
  extraConfigs?: string[];
  /** This section of the config file holds the same names as the flags. */
  section?: string;
  /** Reads the settings of a tool that finds them in a way of its own. */
  configure?(reader: OptionsReader): Promise<void>;
  /** The versions of these npm packages affect what the tool does. */
  packages?: Names;

  /** These settings name files to load before the tests. */
  preloads?: Names;
  /** These sections map the names in imports to other files. */
  redirects?: Names;
  collects?(step: Step, tree: Tree): Collects;
  /** Returns the settings that hold the coverage thresholds, or false while the tool does not enforce them. */
  thresholds?(step: Step): Names | false;
  rules?: Rule[];
}

export function scriptNames(name: string): string[] {
  return ["ts", "mts", "cts", "js", "mjs", "cjs"].map((end) => `${name}.${end}`);
}

export function rcNames(name: string): string[] {
  return [".js", ".cjs", ".yaml", ".yml", ".jsonc", ".json", ""].map((end) => name + end);
}

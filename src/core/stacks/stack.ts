// A stack is a language or a build tool. All that Ralph knows about one is in its row.

/** Checks run in this order. */
export const ROLES = ["build", "typecheck", "lint", "test"] as const;
export type Role = (typeof ROLES)[number];
export type Commands = Partial<Record<Role, string | false>>;

/** These programs run commands that the project has named in a file of its own. */
export type ScriptRunner = "npm" | "composer" | "deno" | "make" | "just" | "task";

/** A row sees a project through this view. Paths are relative, and a file that cannot be read counts as empty. */
export interface Folder {
  /** The parent is null at the top of the project. */
  parent: Folder | null;
  /** Lists the files directly in the folder that have one of these names, in which `*` stands for any text. */
  files(...names: string[]): string[];
  /** Says whether any of these paths is a file. */
  has(...paths: string[]): boolean;
  hasFolder(path: string): boolean;
  isProgram(path: string): boolean;
  /** Returns the files' texts, joined. */
  read(...paths: string[]): string;
  /** Returns what a JSON or YAML file holds, or undefined if it is missing or broken. */
  data(path: string): unknown;
  /** Lists the files whose names match, down to `depth` folders below `under`, without dependencies and output. */
  find(name: RegExp, depth: number, under?: string): string[];
  /** Lists the folders that a workspace's globs pick. */
  members(globs: string[]): Folder[];
  /** Gives the text of each script that takes no arguments, with that of the scripts that it calls. */
  scripts(runner: ScriptRunner): Map<string, string>;
}

export interface Stack {
  /** Runs store this name. */
  name: string;
  /** A task runner has no language, and its checks may cover any. */
  language?: string;
  /** A folder that holds one of these files is a project of this stack. `*` stands for any text. */
  manifests: string[];
  /** This test replaces the one by manifests, where a manifest is too little or too much to ask. */
  isPresent?(folder: Folder): boolean;
  checks(folder: Folder): Commands;
  /**
   * The rank decides between stacks of one folder that have a check in the same role. The project's `own` commands
   * always count. A `guess` is conventional, and gives way to a Makefile's target. A `fallback` gives way to any other.
   */
  rank: "own" | "guess" | "fallback";
  /**
   * At the top of a project, a basic check is relied on whatever else is found, and runs even if its tool is missing.
   * Any other gives way to a script that does the same, and is left out until its tool is installed.
   */
  isBasic?(check: string): boolean;
  /** The stack's checks may be scripts of this runner. */
  runner?: ScriptRunner;
  /** Says whether a project inside another of its language is out of reach of that one's checks. */
  standsAlone?(folder: Folder): boolean;
  /** The stack's tests are projects of their own, which lie in the test folders. */
  hasTestProjects?: boolean;
  /** An agent may run these programs, which are the stack's runtime and package tools. */
  tools: string[];
  /** The project's own launchers, such as `./mvnw`, start this program. */
  runtime?: string;
  /** The checks cannot run until this command has installed the dependencies. */
  install?: {
    command(folder: Folder): string;
    /** Says whether the files show that a check needs the command first. */
    isDue?(folder: Folder, check: string): boolean;
    /** A check prints this when it needs the command first. */
    sign?: RegExp;
  };
  /** In a project with this stack, the first lock file that exists gives the command that installs its dependencies. */
  lockFiles?: Record<string, string>;
  /** Tools install into these folders, which nobody commits. They are written as in `.gitignore`. */
  dependencies?: string[];
  /** Tools install into these too, but some projects commit them. */
  vendored?: string[];
  /** These folders have ordinary names, so they hold dependencies only if they have the given file. */
  dependencySigns?: Record<string, string>;
  /** Tools make these again when they are missing, and nobody commits them. They are written as in `.gitignore`. */
  caches?: string[];
  /** A build writes to these folders, and the tests may need what is there. */
  output?: string[];
  /** Each program writes to these folders outside the project in an ordinary build. None of them is on PATH. */
  homeCaches?: Record<string, string[]>;
  /** The guard takes the files that these globs match for tests, in a project of any stack. */
  testFiles?: string[];
  /** The test check writes JUnit XML to these globs, from the project's folder. Other checks print each test's name. */
  reports?: string[];
}

/** Returns a value inside parsed data, or undefined if the data has another shape. */
export function field(data: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], data);
}

/** Returns the strings in a value that may be one string or a list. */
export function strings(value: unknown): string[] {
  return [value].flat().filter((each) => typeof each === "string");
}

/** Says whether any folder above this one passes the test. */
export function liesUnder({ parent }: Folder, test: (outer: Folder) => boolean): boolean {
  return parent !== null && (test(parent) || liesUnder(parent, test));
}

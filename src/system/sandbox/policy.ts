import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import type { Input, Settings } from "../../core/settings.ts";
import { isWithin, realPath } from "../files/paths.ts";
import { projectFolder, ralphHome } from "../home.ts";
import { type Rule, rulesFor } from "./rules.ts";

export interface SandboxRequest {
  input: Input;
  env: NodeJS.ProcessEnv;
  /** The caller must give this mark to `endProcesses` at the end. */
  mark: string;
  /** This is called for each command, since `resume` can change a live run's settings. */
  settings(): Settings;
  worktrees?: string | null;
  place?: SandboxPlace;
  /** A dry run makes no caches and no folders for the agent. */
  isDry?: boolean | undefined;
}

/** Commands are confined to this work tree, and may use two folders among Ralph's records. */
export interface SandboxPlace extends Pick<Input, "root" | "cwd"> {
  /** The prompt points to files in this folder. */
  readable: string;
  /** Scratch copies of the project go in this folder. */
  temporary?: string;
}

/** Every command may reach the registries of npm, Yarn, PyPI, crates.io and Go. */
export const REGISTRIES = [
  "registry.npmjs.org",
  "registry.yarnpkg.com",
  "pypi.org",
  "files.pythonhosted.org",
  "index.crates.io",
  "static.crates.io",
  "proxy.golang.org",
  "sum.golang.org",
];

/** Package tools get a cache for this project alone: programs outside the sandbox run what is in the user's own. */
export function cacheFolder(root: string, env: NodeJS.ProcessEnv): string {
  const name = basename(projectFolder(ralphHome(env), root));
  return resolve(env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache"), "ralph", name);
}

export function cacheVariables(cache: string): Record<string, string> {
  return {
    XDG_CACHE_HOME: cache,
    npm_config_cache: join(cache, "npm"),
    YARN_GLOBAL_FOLDER: join(cache, "yarn-global"),
    CARGO_HOME: join(cache, "cargo"),
    GOPATH: join(cache, "go"),
  };
}

/** Each variable, when it is set, names a folder that takes the place of the usual one. */
const XDG_FOLDERS = {
  "~/.cache": "$XDG_CACHE_HOME",
  "~/.config": "$XDG_CONFIG_HOME",
  "~/.local/share": "$XDG_DATA_HOME",
  "~/.local/state": "$XDG_STATE_HOME",
};

/** Expands the `~` or `$NAME` that a path starts with. A path in an XDG folder gives both the usual and the chosen place. */
export function expandPaths(paths: string[], env: NodeJS.ProcessEnv): string[] {
  const moved = Object.entries(XDG_FOLDERS).flatMap(([usual, variable]) =>
    paths.filter((path) => `${path}/`.startsWith(`${usual}/`)).map((path) => variable + path.slice(usual.length)),
  );
  return [...paths, ...moved].flatMap((path) => {
    const [start = "", ...rest] = path.split("/");
    const folder = start === "~" ? env.HOME || homedir() : env[start.slice(1)];
    return folder && isAbsolute(folder) ? resolve(folder, ...rest) : [];
  });
}

/** Hides the records of every run, which hold the hidden checks and copies of the user's secret files. */
export function recordRules({ input, env, place }: SandboxRequest): Rule[] {
  const homes = [ralphHome(env), ...expandPaths(["~/.local/state/ralph"], env)];
  const needed = ["/tmp", ...expandPaths(["~", "$TMPDIR"], env)].map(realPath);
  const hidden = homes.map((home) =>
    needed.some((path) => isWithin(path, [realPath(home)])) ? join(home, "projects") : home,
  );
  // `git worktree prune` would forget the project's other worktrees if it could not see them.
  const worktrees = join(ralphHome(env), "worktrees", basename(projectFolder(ralphHome(env), input.root)));
  return [...rulesFor("hide", hidden), ...rulesFor("read", [worktrees, place?.readable])];
}

export function addedPaths(
  { allowWrite }: Pick<Settings, "allowWrite">,
  { root, cwd }: Input,
  env: NodeJS.ProcessEnv,
): string[] {
  const withHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => env.HOME || homedir());
  const paths = allowWrite.map((path) => resolve(cwd, withHome(path)));
  // A path in the project is writable already, and a command could turn it into a link to anywhere.
  return paths.filter((path) => !isWithin(path, [root])).map(realPath);
}

/** Returns PATH without the folders that a command inside the sandbox could put a `git` in. */
export function trustedPath(env: NodeJS.ProcessEnv, writable: string[]): string {
  const isTrusted = (folder: string): boolean =>
    isAbsolute(folder) && !isWithin(folder, writable) && !isWithin(realPath(folder), writable);
  return (env.PATH ?? "").split(delimiter).filter(isTrusted).join(delimiter);
}

/** Returns the PATH for the programs that the runner starts outside the sandbox. */
export function outsidePath({ input, env, settings, worktrees }: SandboxRequest): string | undefined {
  if (!settings().sandbox) return env.PATH;
  const writable = [input.root, cacheFolder(input.root, env), ...addedPaths(settings(), input, env)];
  return trustedPath(env, [...writable, ...(worktrees ? [worktrees] : [])]);
}

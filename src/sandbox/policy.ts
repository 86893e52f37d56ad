import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import type { Input, Settings } from "../core/settings.ts";
import { projectFolder, ralphHome } from "../journal/home.ts";

/** Those of npm, Yarn, PyPI, crates.io and Go. */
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

/** What `--allow-write` names. */
export function addedPaths({ allowWrite }: Settings, { root, cwd }: Input, env: NodeJS.ProcessEnv): string[] {
  const paths = allowWrite.map((path) =>
    resolve(
      cwd,
      path.replace(/^~(?=\/|$)/, () => env.HOME || homedir()),
    ),
  );
  // One in the project is writable already, and a command could turn it into a link to anywhere.
  return paths.filter((path) => !isWithin(path, [root])).map(real);
}

/** PATH for what runs outside the sandbox, without the folders that a command inside could put a `git` in. */
export function trustedPath(env: NodeJS.ProcessEnv, writable: string[]): string {
  const isTrusted = (folder: string): boolean =>
    isAbsolute(folder) && !isWithin(folder, writable) && !isWithin(real(folder), writable);
  return (env.PATH ?? "").split(delimiter).filter(isTrusted).join(delimiter);
}

export function isWithin(path: string, folders: string[]): boolean {
  return folders.some((folder) => join(path, "/").startsWith(join(folder, "/")));
}

export function real(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

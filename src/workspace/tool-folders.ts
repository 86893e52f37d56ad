// Tells what tools install, cache and build from what somebody wrote. Paths are raw, and have no `/` at the end.
import { posix } from "node:path";
import { statFile } from "./left-out.ts";
import { onDisk } from "./raw-paths.ts";

const DEPENDENCY =
  /(?:^|\/)(?:node_modules|bower_components|jspm_packages|\.pnpm-store|\.yarn|\.pnp\.[\w.]+|\.venv|\.eggs|__pypackages__|[^/]+\.egg-info|\.bundle|vendor\/bundle|Pods|\.dart_tool|\.terraform|\.pixi)$/;
/** A folder that holds one of these is a Python environment, or Composer's or Go's `vendor`. */
const DEPENDENCY_SIGNS = ["pyvenv.cfg", "conda-meta", "composer/installed.json", "modules.txt"];
const CACHE =
  /(?:^|\/)(?:__pycache__|[^/]+\.pyc|\.\w+_cache|\.hypothesis|\.tox|\.nox|\.gradle|\.coverage|\.nyc_output|\.eslintcache|[^/]+\.tsbuildinfo|\.turbo|\.parcel-cache|\.DS_Store|\.aider[^/]*|\.claude\/settings\.local\.json)$/;
const OUTPUT =
  /(?:^|\/)(?:dist|build|_build|out|obj|target|coverage|htmlcov|test-results|\.cache|\.next|\.nuxt|\.svelte-kit)\/|\.log$/;

/** A checkout needs a dependency beside it, and makes a cache again. */
export function toolKindOf(root: string, path: string, isFolder: boolean): "dependency" | "cache" | null {
  const has = (name: string): boolean => isFolder && statFile(onDisk(root, posix.join(path, name))) !== undefined;
  const isMixDependencies = posix.basename(path) === "deps" && has("../mix.exs");
  if (DEPENDENCY.test(path) || DEPENDENCY_SIGNS.some(has) || isMixDependencies) return "dependency";
  return CACHE.test(path) || has("CACHEDIR.TAG") ? "cache" : null;
}

/** Whether a file is where builds and test runs usually write. */
export function looksLikeOutput(path: string): boolean {
  return OUTPUT.test(path);
}

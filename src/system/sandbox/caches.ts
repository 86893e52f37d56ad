import { mkdirSync } from "node:fs";
import { delimiter } from "node:path";
import { ignoringErrors } from "../ignore-errors.ts";
import { which } from "../process/which.ts";
import { expandPaths } from "./policy.ts";

/** Each program writes to these folders in an ordinary build. None of them is on PATH. */
const CACHES: Record<string, string[]> = {
  sh: ["~/.cache"],
  npm: ["~/.npm", "$npm_config_cache", "$NPM_CONFIG_CACHE"],
  pnpm: ["~/.local/share/pnpm/store", "~/.local/state/pnpm", "$PNPM_HOME/store"],
  yarn: ["~/.yarn/berry", "$YARN_CACHE_FOLDER"],
  bun: ["~/.bun/install/cache"],
  deno: ["$DENO_DIR"],
  python3: ["$PIP_CACHE_DIR"],
  uv: ["~/.local/share/uv/python", "$UV_CACHE_DIR"],
  pipenv: ["~/.local/share/virtualenvs"],
  hatch: ["~/.local/share/hatch"],
  go: ["~/go/pkg", "$GOPATH/pkg", "$GOMODCACHE", "$GOCACHE"],
  cargo: ["~/.cargo/registry", "~/.cargo/git", "$CARGO_HOME/registry", "$CARGO_HOME/git", "$CARGO_TARGET_DIR"],
  java: ["~/.m2/repository", "~/.m2/wrapper", "~/.gradle", "$GRADLE_USER_HOME"],
  sbt: ["~/.ivy2", "~/.sbt"],
  dotnet: ["~/.nuget/packages", "~/.local/share/NuGet", "~/.dotnet"],
  bundle: ["~/.bundle/cache"],
  composer: ["~/.composer/cache"],
  mix: ["~/.hex"],
  dart: ["~/.pub-cache"],
  ccache: ["$CCACHE_DIR"],
};

/** These caches are writable if they exist. Cargo's are its lock files, beside a `bin` folder that stays read-only. */
const OTHER_CACHES = [
  ...["~/.cargo", "$CARGO_HOME"].flatMap((home) =>
    [".package-cache", ".package-cache-mutate", ".global-cache"].map((name) => `${home}/${name}`),
  ),
  ...["~/.ccache", "~/.node-gyp", "~/Library/Caches", "~/Library/pnpm/store", "~/Library/Developer/Xcode/DerivedData"],
];

/** A command cannot make a folder in the read-only home folder, so the installed programs' caches are made for it. */
export function cachesToMake(env: NodeJS.ProcessEnv): string[] {
  const installed = Object.entries(CACHES).flatMap(([program, folders]) => (which(program, env) ? folders : []));
  return expandCaches(installed, env);
}

export function usualCaches(env: NodeJS.ProcessEnv): string[] {
  return expandCaches([...Object.values(CACHES).flat(), ...OTHER_CACHES], env);
}

/** GOPATH is a list, and Go keeps its modules in the first folder. */
function expandCaches(paths: string[], env: NodeJS.ProcessEnv): string[] {
  return expandPaths(paths, { ...env, GOPATH: env.GOPATH?.split(delimiter)[0] });
}

export function makeFolders(folders: string[]): void {
  // If this fails, the program could not make the folder without the sandbox either, and it will say so itself.
  for (const folder of folders) ignoringErrors(() => mkdirSync(folder, { recursive: true, mode: 0o700 }));
}

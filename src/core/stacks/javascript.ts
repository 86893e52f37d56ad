import { byRole, isFitToRun, scriptChecks, scriptFor } from "./scripts.ts";
import { type Commands, type Folder, field, liesUnder, type Role, type Stack, strings } from "./stack.ts";

const TEST_FILE = /[._](?:test|spec)\.[cm]?[jt]sx?$|^test\.[cm]?[jt]sx?$/;
const TEST_FILES = ["**/*[._]{test,spec}.{js,jsx,ts,tsx,mjs,cjs,mts,cts}", "**/__tests__/**"];
const LOCKS = { pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml"], yarn: ["yarn.lock"], bun: ["bun.lock", "bun.lockb"] };

/** At the top of a project, a script with one of these names is its check, whatever it does. */
const USUAL_NAMES: Record<Role, string[]> = {
  build: ["build"],
  typecheck: ["typecheck", "type-check", "check-types", "check:types"],
  lint: ["lint"],
  test: ["test"],
};

export const node: Stack = {
  name: "node",
  language: "JavaScript",
  manifests: ["package.json"],
  checks: nodeChecks,
  rank: "own",
  isBasic: (check) =>
    Object.values(USUAL_NAMES)
      .flat()
      .includes(check.split(" ").at(-1) ?? "") && !check.includes(" -r "),
  runner: "npm",
  standsAlone: (folder) =>
    folder.has("package-lock.json", ...Object.values(LOCKS).flat()) && folder.scripts("npm").has("test"),
  tools: ["node", "npm", "npx", "pnpm", "yarn", "bun", "bunx", "tsc"],
  install: { command: (folder) => `${packageManager(folder)} install`, isDue: lacksPackages },
  lockFiles: {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    // Yarn 2 and later accept this flag in place of --immutable.
    "yarn.lock": "yarn install --frozen-lockfile",
    "bun.lock": "bun install --frozen-lockfile",
    "bun.lockb": "bun install --frozen-lockfile",
    "package-lock.json": "npm ci",
    "npm-shrinkwrap.json": "npm ci",
  },
  dependencies: ["node_modules", "bower_components/", "jspm_packages/", ".pnpm-store/", ".yarn/cache/"],
  vendored: [".yarn", ".pnp.*"],
  caches: [".nyc_output/", ".eslintcache", "*.tsbuildinfo", ".turbo/", ".parcel-cache/"],
  output: ["dist", "build", "out", "lib"],
  homeCaches: {
    npm: ["~/.npm", "$npm_config_cache", "$NPM_CONFIG_CACHE"],
    pnpm: ["~/.local/share/pnpm/store", "~/.local/state/pnpm", "$PNPM_HOME/store"],
    yarn: ["~/.yarn/berry", "$YARN_CACHE_FOLDER"],
  },
  testFiles: TEST_FILES,
};

export const bun: Stack = {
  name: "bun",
  language: "JavaScript",
  manifests: ["bun.lock", "bun.lockb", "bunfig.toml"],
  checks: (folder) => ({ test: folder.find(TEST_FILE, 4).some((path) => usesBun(folder, path)) && "bun test" }),
  rank: "fallback",
  tools: ["bun", "bunx"],
  homeCaches: { bun: ["~/.bun/install/cache"] },
  testFiles: TEST_FILES,
};

export const deno: Stack = {
  name: "deno",
  language: "JavaScript",
  manifests: ["deno.json", "deno.jsonc"],
  checks: (folder) => ({
    lint: /"lint"\s*:\s*\{/.test(folder.read("deno.json", "deno.jsonc")) && "deno lint",
    test: folder.find(TEST_FILE, 4).length > 0 && "deno test -A",
    ...scriptChecks("deno task", folder.scripts("deno")),
  }),
  rank: "fallback",
  runner: "deno",
  standsAlone: (folder) => !liesUnder(folder, (outer) => outer.has("deno.json", "deno.jsonc")),
  tools: ["deno"],
  homeCaches: { deno: ["$DENO_DIR"] },
  testFiles: [...TEST_FILES, "**/test.{js,jsx,ts,tsx,mjs,mts}"],
};

/** Bun may be only the package manager of a project whose tests are another runner's. */
function usesBun(folder: Folder, test: string): boolean {
  return !/from ["'](?:vitest|@playwright\/test)["']/.test(folder.read(test));
}

function nodeChecks(folder: Folder): Commands {
  // A broken manifest must not pass for a project with no checks. This command fails, and says why.
  if (folder.data("package.json") === undefined) return folder.parent ? {} : { test: "npm test" };
  const manager = packageManager(folder);
  const scripts = folder.scripts("npm");
  return byRole((role) => {
    const usual = folder.parent ? undefined : USUAL_NAMES[role].find((name) => scripts.has(name));
    const name = usual ?? scriptFor(role, scripts);
    if (!name) return inWorkspaces(folder, manager, role);
    // `bun test` is Bun's own runner, not the script.
    return name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`;
  });
}

function lacksPackages(folder: Folder): boolean {
  const isInstalled = (each: Folder | null): boolean =>
    each !== null && (each.hasFolder("node_modules") || each.has(".pnp.cjs") || isInstalled(each.parent));
  const needed = ["dependencies", "devDependencies"].map((key) => field(folder.data("package.json"), key) ?? {});
  return needed.some((each) => Object.keys(each).length > 0) && !isInstalled(folder);
}

/** A member of a workspace has no lock file, and uses the manager of the folders above it. */
function packageManager(folder: Folder): string {
  return (
    /^(npm|pnpm|yarn|bun)@/.exec(String(field(folder.data("package.json"), "packageManager")))?.[1] ??
    Object.entries(LOCKS).find(([, names]) => folder.has(...names))?.[0] ??
    (folder.parent && !folder.has("package-lock.json") ? packageManager(folder.parent) : "npm")
  );
}

export function workspaceMembers(folder: Folder): Folder[] {
  const listed = field(folder.data("package.json"), "workspaces");
  const globs = packageManager(folder) === "pnpm" ? field(folder.data("pnpm-workspace.yaml"), "packages") : listed;
  return folder.members(strings(field(globs, "packages") ?? globs));
}

/** Returns one command for all the members of a workspace. Where there is none, each member gets its own checks. */
function inWorkspaces(folder: Folder, manager: string, role: Role): string | undefined {
  const members = workspaceMembers(folder).map((each) => each.scripts("npm"));
  const [name, ...others] = new Set(members.flatMap((scripts) => scriptFor(role, scripts) ?? []));
  if (!name || others.length > 0 || !members.every((scripts) => isFitToRun(scripts.get(name) ?? ""))) return undefined;
  // With one package at a time, pnpm puts no prefix before the lines of a test runner.
  if (manager === "pnpm") return `pnpm -r --workspace-concurrency=1 run ${name}`;
  return manager === "npm" ? `npm run ${name} --workspaces --if-present` : undefined;
}

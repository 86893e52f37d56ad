import { posix } from "node:path";
import { isAmong } from "./names.ts";
import { isGenerated, joinPath, languageOf, servesTests, VERIFIES } from "./paths.ts";
import type { Suite } from "./tests/suite.ts";
import type { Trees } from "./tree.ts";

/** Sorts the changed paths by what they belong to. Build output belongs to no group. */
export interface PathGroups {
  /** This group has the tests, and their helpers, fixtures and plugins. */
  tests: string[];
  /** This group has the scripts that the checks go through, and the runners' settings. */
  checks: string[];
  product: string[];
}

/** These files may hold a check's settings, but also what the product needs to run. */
const MANIFESTS = "package.json pyproject.toml setup.cfg Cargo.toml go.mod";
const RUNNER_CONFIGS =
  "vitest.config.* vitest.workspace.* jest.config.* ava.config.* playwright.config.* .mocharc.* pytest.ini";

export async function groupPaths({ before, after, changed }: Trees, suites: Suite[]): Promise<PathGroups> {
  const isPlugin = async (path: string): Promise<boolean> =>
    languageOf(path) === "python" && !before.has(path) && /^def pytest_/m.test(await after.text(path));
  const groupOf = async (path: string): Promise<keyof PathGroups | null> => {
    const isRun = suites.some((suite) => suite.runs(path));
    if (isGenerated(path) && !isRun) return null;
    const isManifest = isAmong(posix.basename(path), MANIFESTS);
    const isLoaded = (isRun && languageOf(path) !== "rust") || suites.some(({ preloads }) => preloads.includes(path));
    if (!isManifest && (isLoaded || servesTests(path) || (await isPlugin(path)))) return "tests";
    if (!suites.some((suite) => runsChecks(suite, path))) return "product";
    return isManifest ? null : "checks";
  };
  const found = await Promise.all(changed.map(groupOf));
  const on = (side: keyof PathGroups): string[] => changed.filter((_, at) => found[at] === side);
  return { tests: on("tests"), checks: on("checks"), product: on("product") };
}

export function isRunnerConfig(path: string): boolean {
  return isAmong(posix.basename(path), RUNNER_CONFIGS);
}

function runsChecks({ plan }: Suite, path: string): boolean {
  const readers = plan.steps.filter(({ configs }) => configs.includes(path));
  if (readers.length > 0) return readers.some(({ role }) => role === "test" || role === "coverage");
  const isScript = plan.steps.some(
    ({ role, folder, tool }) => role === "script" && joinPath(folder, tool) === path && VERIFIES.test(tool),
  );
  return isScript || plan.sources.has(path) || isRunnerConfig(path);
}

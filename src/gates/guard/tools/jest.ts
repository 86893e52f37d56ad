import { neverOn, neverSetTo, noNewFilter, staysOn } from "../checks/rules.ts";
import { scopeNotNarrowed } from "../checks/scope.ts";
import { joinPath } from "../paths.ts";
import { covers, isGlobbed, searches } from "../patterns.ts";
import { scriptNames, type Tool } from "./tool.ts";

const DEFAULT_PATTERNS = ["**/__tests__/**/*", "**/?(*.)+(spec|test)"];

export const jest: Tool = {
  role: "test",
  language: "javascript",
  valueFlags:
    "-t -c -w --config --testNamePattern --shard --rootDir --collectCoverageFrom --coverageDirectory --outputFile",
  listFlags: `--roots --projects --*Projects --reporters --coverageReporters --setupFiles* --testMatch --testRegex
    --testPathPattern* --*IgnorePatterns`,
  aliases: {
    "-t": "testNamePattern",
    "-c": "config",
    "-u": "updateSnapshot",
    "-o": "onlyChanged",
    "-f": "onlyFailures",
    "--coverage": "collectCoverage",
  },
  configs: [...scriptNames("jest.config"), "jest.config.json", "package.json#jest"],
  packages: "jest",
  preloads: "setupFiles setupFilesAfterEnv globalSetup globalTeardown",
  redirects: "moduleNameMapper",
  collects({ targets, settings, releases }) {
    const top = joinPath("", settings.get("rootDir")[0] ?? "");
    const rooted = (pattern: string): string => pattern.replace(/<rootDir>\/?/, top && `${top}/`);
    // Jest 30 added `.mjs`, `.cjs`, `.mts` and `.cts`.
    const ending = /^jest@[~^]?2\d\b/.test(releases.join()) ? ".[jt]s?(x)" : ".?(c|m)[jt]s?(x)";
    const usual = DEFAULT_PATTERNS.map((glob) => glob + ending);
    const globs = settings.or("testMatch projects.testMatch", usual).map(rooted);
    const regexes = settings.get("testRegex projects.testRegex");
    const roots = settings.or("roots", ["."]).map((root) => joinPath(top, root.replace("<rootDir>", ".")));
    const ignored = settings
      .get("testPathIgnorePatterns modulePathIgnorePatterns")
      .map((pattern) => (pattern.startsWith("<rootDir>") ? `^${rooted(pattern)}` : pattern));
    const filters = [...targets, ...settings.get("testPathPattern testPathPatterns")];
    return (path) =>
      (regexes.length > 0 ? regexes.some((regex) => searches(regex, path)) : isGlobbed(path, globs)) &&
      roots.some((root) => covers(root, path)) &&
      !ignored.some((pattern) => searches(pattern, path)) &&
      (filters.length === 0 || filters.some((filter) => searches(filter, path, "i") || covers(filter, path)));
  },
  thresholds: ({ settings }) =>
    settings.isOn("collectCoverage") && !settings.isOn("no-coverage") && "coverageThreshold.global.*",
  rules: [
    neverOn("onlyChanged onlyFailures lastCommit changedSince changedFilesWithAncestor findRelatedTests shard filter"),
    neverOn("passWithNoTests updateSnapshot automock"),
    noNewFilter("testNamePattern"),
    neverSetTo("testFailureExitCode", "0"),
    staysOn("errorOnDeprecated"),
    scopeNotNarrowed({ exclude: "coveragePathIgnorePatterns", include: "collectCoverageFrom" }),
  ],
};

import { neverOn, noNewFilter, noNewTarget, staysOn } from "../checks/rules.ts";
import { scopeNotNarrowed } from "../checks/scope.ts";
import { joinPath, relativeTo } from "../paths.ts";
import { covers, isGlobbed, matches } from "../patterns.ts";
import { scriptNames, type Tool } from "./tool.ts";

const DEFAULT_PATTERNS = ["**/*.{test,spec}.?(c|m)[jt]s?(x)"];

export const vitest: Tool = {
  role: "test",
  language: "javascript",
  valueFlags: `-t -c -r --config --root --dir --exclude --project --testNamePattern --shard --reporter --outputFile*
    --mode --pool --environment --coverage.include --coverage.exclude --coverage.report*r* --typecheck.tsconfig`,
  aliases: {
    "-t": "testNamePattern",
    "-c": "config",
    "-r": "root",
    "-u": "update",
    "--coverage": "coverage.enabled",
    "--typecheck": "typecheck.enabled",
  },
  configs: [...scriptNames("vitest.config"), ...scriptNames("vite.config")],
  section: "test",
  preloads: "setupFiles globalSetup projects.test.setupFiles projects.test.globalSetup",
  redirects: "alias resolve.alias",
  collects({ targets, settings }) {
    const top = joinPath(settings.get("root")[0] ?? "", settings.get("dir")[0] ?? "");
    const include = settings.or("include projects.test.include workspace.test.include", DEFAULT_PATTERNS);
    const exclude = settings.get("exclude");
    const filters = targets.map((target) => joinPath("", target.replace(/:\d+$/, "")));
    // A filter is any part of a path. The shell expands a glob.
    const passes = (path: string): boolean =>
      filters.some((filter) => path.toLowerCase().includes(filter.toLowerCase()) || matches(path, filter));
    return (whole) => {
      const path = relativeTo(top, whole);
      if (path === null || !isGlobbed(path, include) || exclude.some((glob) => covers(glob, path))) return false;
      return filters.length === 0 || passes(whole);
    };
  },
  thresholds: ({ settings }) =>
    settings.isOn("coverage.enabled") &&
    !settings.isOn("no-coverage") &&
    "lines branches functions statements 100".replace(/\w+/g, "coverage.$& coverage.thresholds.$&"),
  rules: [
    neverOn("changed shard coverage.changed"),
    neverOn("passWithNoTests update dangerouslyIgnoreUnhandledErrors typecheck.ignoreSourceErrors"),
    noNewFilter("testNamePattern tagsFilter"),
    noNewTarget((target) => target === "related" || /:\d+$/.test(target)),
    staysOn("expect.requireAssertions typecheck.enabled coverage.thresholds.perFile"),
    scopeNotNarrowed({ exclude: "coverage.exclude", include: "coverage.include" }),
  ],
};

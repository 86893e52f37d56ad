import { neverOn, neverSetTo, noNewFilter, noNewTarget, staysOn } from "../checks/rules.ts";
import { scopeNotNarrowed } from "../checks/scope.ts";
import { joinPath, looksLikeTest, relativeTo } from "../paths.ts";
import { covers, isGlobbed, matches, names, searches } from "../patterns.ts";
import { rcNames, scriptNames, type Tool } from "./tool.ts";

const NODE_PATTERNS = ["**/test/**/*", "**/test", "**/test-*", "**/*{.,-,_}test"];

export const nodeTest: Tool = {
  role: "test",
  language: "javascript",
  valueFlags: `-r -C --require --import --loader --experimental-loader --conditions --env-file* --test-*-pattern
    --test-reporter* --test-coverage-* --test-shard --test-concurrency --test-timeout --test-global-setup`,
  aliases: { "-r": "require" },
  variable: "NODE_OPTIONS",
  preloads: "require import loader experimental-loader test-global-setup",
  collects({ targets, words, settings }) {
    const hasTypeScriptLoader = words.some((word) => /tsx|ts-node/.test(word)) || settings.isOn("experimental-*-types");
    const readsTypes = hasTypeScriptLoader || Boolean(Reflect.get(process.features, "typescript"));
    const ending = readsTypes ? ".?(c|m)[jt]s" : ".?(c|m)js";
    const isUsual = (path: string): boolean => NODE_PATTERNS.some((glob) => matches(path, glob + ending));
    if (targets.length === 0) return isUsual;
    return (path) => targets.some((target) => names(target, path) || (covers(target, path) && isUsual(path)));
  },
  thresholds: ({ settings }) => settings.isOn("experimental-test-coverage") && "test-coverage-*",
  rules: [
    neverOn("test-only test-shard test-update-snapshots"),
    noNewFilter("test-name-pattern test-skip-pattern"),
    neverSetTo("unhandled-rejections", "warn none"),
    staysOn("throw-deprecation"),
    scopeNotNarrowed({ exclude: "test-coverage-exclude", include: "test-coverage-include" }),
  ],
};

const VITEST_PATTERNS = ["**/*.{test,spec}.?(c|m)[jt]s?(x)"];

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
    const include = settings.or("include projects.test.include workspace.test.include", VITEST_PATTERNS);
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

const JEST_PATTERNS = ["**/__tests__/**/*", "**/?(*.)+(spec|test)"];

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
    const usual = JEST_PATTERNS.map((glob) => glob + ending);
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

export const mocha: Tool = {
  role: "test",
  language: "javascript",
  valueFlags: "-r -g -f -R -t -u --require --grep --fgrep --ignore --exclude --spec --config --file --extension",
  aliases: { "-r": "require", "-g": "grep", "-f": "fgrep", "-i": "invert", "-h": "help", "--exclude": "ignore" },
  configs: [...rcNames(".mocharc"), "package.json#mocha"],
  preloads: "require file",
  collects({ targets, settings }) {
    const specs = [...targets, ...settings.get("spec")];
    const ending = settings.isOn("extension") ? "*" : "?(c|m)js";
    const inside = settings.isOn("recursive") ? `**/*.${ending}` : `*.${ending}`;
    const ignored = settings.get("ignore exclude");
    return (path) =>
      (specs.length > 0 ? specs : ["test"]).some(
        (spec) => names(spec, path) || matches(path, joinPath(spec, inside)),
      ) && !ignored.some((glob) => covers(glob, path));
  },
  rules: [
    neverOn("help version dry-run invert pass-on-failing-test-suite"),
    noNewFilter("grep fgrep"),
    staysOn("forbid-only forbid-pending fail-zero check-leaks"),
  ],
};

const AVA_HELPERS = ["**/_*", "**/_!(_tests__)/**", "**/{helper,helpers,fixture,fixtures}/**"];

export const ava: Tool = {
  role: "test",
  language: "javascript",
  valueFlags: "-m --match --config",
  aliases: { "-m": "match", "-u": "update-snapshots" },
  configs: [...scriptNames("ava.config"), "package.json#ava"],
  preloads: "require",
  collects({ targets, settings }) {
    const globs = targets.length > 0 ? targets : settings.get("files");
    const onlyExcludes = globs.every((glob) => glob.startsWith("!"));
    return (path) =>
      !isGlobbed(path, AVA_HELPERS) &&
      (onlyExcludes ? looksLikeTest(path) && isGlobbed(path, ["**", ...globs]) : isGlobbed(path, globs));
  },
  rules: [neverOn("help version update-snapshots"), noNewFilter("match")],
};

/** The guard knows only the commonest flags of the remaining runners. */
export const otherRunner: Tool = {
  role: "test",
  language: "javascript",
  valueFlags: "-r -g -t -R --grep --filter",
  aliases: { "-g": "grep" },
  rules: [neverOn("help version only list"), noNewFilter("grep grep-invert filter test-name-pattern")],
};

import { posix } from "node:path";
import { covers, isGenerated, languageOf, looksLikeTest, matches, searches, within } from "../paths.ts";
import type { Tree } from "../tree.ts";
import { valuesOf } from "./config.ts";
import type { Plan, Step } from "./plan.ts";

/** Whether a runner collects a file, whose path is from the runner's folder. */
type Collects = (path: string, step: Step, tree: Tree) => boolean;

const SCRIPT = "?(c|m)[jt]s?(x)";
const PYTEST_SKIPS = ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"];

const RUNNERS: Record<string, Collects> = {
  "node --test": (path, { targets, settings, words }) => {
    const readsTypes =
      Boolean(Reflect.get(process.features, "typescript")) ||
      /tsx|ts-node|-types/.test([...words, ...settings.keys()].join(" "));
    const usual = /(?:^|\/)(?:test\/.*|test|test-[^/]+|[^/]+[._-]test)\.[cm]?([jt])s$/.exec(path)?.[1];
    const isUsual = usual === "j" || (usual === "t" && readsTypes);
    return targets.length === 0
      ? isUsual
      : targets.some((target) => names(target, path) || (isUsual && covers(target, path)));
  },
  vitest: (whole, step) => {
    const path = posix.relative(option(step, /^(?:dir|root|r)$/)[0] ?? "", whole);
    const filters = step.targets.map((target) => within("", target).toLowerCase());
    const include = option(step, /^(?:(?:projects|workspace)\.test\.)?include(?:source)?$/, [
      `**/*.{test,spec}.${SCRIPT}`,
    ]);
    return (
      !path.startsWith("../") &&
      globbed(include, path) &&
      !option(step, /^exclude$/).some((pattern) => covers(pattern, path)) &&
      (filters.length === 0 || filters.some((filter) => whole.toLowerCase().includes(filter) || matches(whole, filter)))
    );
  },
  jest: (path, step) => {
    const rooted = (key: RegExp, fallback: string[]): string[] =>
      option(step, key, fallback).map((each) => each.replace(/^<rootDir>\/?/, ""));
    const any = (patterns: string[]): boolean => patterns.some((pattern) => searches(pattern, path));
    const regexes = option(step, /^(?:projects\.)?testregex$/);
    const filters = [...step.targets, ...option(step, /^testpathpatterns?$/)];
    const globs = rooted(/^(?:projects\.)?testmatch$/, [
      `**/__tests__/**/*.${SCRIPT}`,
      `**/?(*.)+(spec|test).${SCRIPT}`,
    ]);
    return (
      (regexes.length > 0 ? any(regexes) : globbed(globs, path)) &&
      rooted(/^(?:roots|rootdir)$/, ["."]).some((root) => covers(root, path)) &&
      !any(option(step, /^(?:test|module)pathignorepatterns$/)) &&
      (filters.length === 0 || any(filters) || filters.some((filter) => covers(filter, path)))
    );
  },
  mocha: (path, step) => {
    const specs = [...step.targets, ...option(step, /^spec$/)];
    const inside = `${option(step, /^recursive$/)[0] === "true" ? "**/" : ""}*.${step.settings.has("extension") ? "*" : "?(c|m)js"}`;
    return (
      (specs.length > 0 ? specs : ["test"]).some((spec) => names(spec, path) || matches(path, within(spec, inside))) &&
      !option(step, /^(?:ignore|exclude)$/).some((pattern) => covers(pattern, path))
    );
  },
  ava: (path, step) => {
    if (/(?:^|\/)(?:_(?!_tests__)|(?:helpers?|fixtures?)\/)/.test(path)) return false;
    const files = step.targets.length > 0 ? step.targets : option(step, /^files$/);
    return globbed(
      files.some((file) => !file.startsWith("!")) ? files : [...files, looksLikeTest(path) ? "**" : ""],
      path,
    );
  },
  pytest: (path, step) => {
    const targets = step.targets.map((target) => target.split("::")[0] ?? "");
    if (targets.some((target) => names(target, path))) return true;
    const roots = targets.length > 0 ? targets : listed(step, /^testpaths$/, ["."]);
    const skipped = listed(step, /^norecursedirs$/, PYTEST_SKIPS);
    const below = (root: string): string[] => posix.relative(root, path).split("/").slice(0, -1);
    return (
      listed(step, /^pythonfiles$/, ["test_*.py", "*_test.py"]).some((glob) => matches(path, `**/${glob}`)) &&
      roots.some(
        (root) => covers(root, path) && !below(root).some((name) => skipped.some((glob) => matches(name, glob))),
      ) &&
      ![...option(step, /^ignore$/), ...skipped.filter((glob) => glob.includes("/"))].some((each) =>
        covers(each, path),
      ) &&
      !option(step, /^ignoreglob$/).some((glob) =>
        searches(`${glob.replaceAll(".", "\\.").replaceAll("*", ".*")}(?:/|$)`, path),
      )
    );
  },
  unittest: (path, step, tree) => {
    if (step.targets.length > 0 && !step.words.includes("discover")) {
      return step.targets.some(
        (target) => names(target, path) || `${target}.`.startsWith(path.replace(/py$/, "").replaceAll("/", ".")),
      );
    }
    const start = within("", option(step, /^(?:s|startdirectory)$/)[0] ?? step.targets[0] ?? "");
    const isPackage = (folder: string): boolean =>
      within("", folder) === start ||
      (tree.has(within(step.folder, `${folder}/__init__.py`)) && isPackage(posix.dirname(folder)));
    const glob = option(step, /^(?:p|pattern)$/)[0] ?? step.targets[1] ?? "test*.py";
    return (
      covers(start, path) &&
      /(?:^|\/)\w+\.py$/.test(path) &&
      matches(posix.basename(path), glob) &&
      isPackage(posix.dirname(path))
    );
  },
  "go test": (path, { targets }) =>
    path.endsWith("_test.go") &&
    !/(?:^|\/)(?:[._]|testdata\/)|_(?:windows|plan9|js|wasm|aix|solaris|android|ios|\w+bsd)_test\.go$/.test(path) &&
    (targets.length > 0 ? targets : ["."]).some((target) => matches(path, within(target.replace("...", "**"), "*"))),
  "cargo test": (path, { settings }) => {
    const only = settings.get("test");
    const unitsOnly = ["lib", "bins", "bin", "doc"].some((flag) => settings.has(flag));
    if (/(?:^|\/)src\//.test(path)) return !settings.has("doc") && (unitsOnly || !only);
    if (!/(?:^|\/)tests\/(?:[^/]+|[^/]+\/(?:main|mod))\.rs$/.test(path)) return false;
    return only ? only.some((name) => path.includes(`tests/${name}`)) : !unitsOnly || settings.has("tests");
  },
};

const anyOther: Collects = (path, { targets }) =>
  targets.length === 0
    ? looksLikeTest(path)
    : targets.some((target) => names(target, path) || (covers(target, path) && looksLikeTest(path)));

const LANGUAGES: Record<string, string | null> = {
  pytest: "python",
  unittest: "python",
  "go test": "go",
  "cargo test": "rust",
  bats: null,
};

/** The steps that run a file, by each runner's own rules. */
export function runnersOf(plan: Plan, path: string): Step[] {
  return plan.steps.filter((step) => {
    if (step.role !== "test" && step.role !== "script") return false;
    const local = step.folder === "" ? path : posix.relative(step.folder, path);
    if (step.role === "script") return names(step.tool, local);
    const { [step.tool]: language = "javascript" } = LANGUAGES;
    if (languageOf(path) !== language || local.startsWith("../") || /(?:^|\/)node_modules\//.test(path)) return false;
    return !(isGenerated(path) && /^dist\//.test(local)) && (RUNNERS[step.tool] ?? anyOther)(local, step, plan.tree);
  });
}

/** A setting that holds words with spaces between them, as pytest's do. */
export function listed(step: Step, key: RegExp, fallback: string[]): string[] {
  return option(step, key, fallback).flatMap((value) => value.split(/\s+/));
}

function option({ settings }: Step, key: RegExp, fallback: string[] = []): string[] {
  const values = valuesOf(settings, key);
  return values.length > 0 ? values : fallback;
}

function names(target: string, path: string): boolean {
  return within("", target) === path || matches(path, within("", target));
}

function globbed(globs: string[], path: string): boolean {
  const excluded = globs.some((glob) => /^!(?!\()/.test(glob) && covers(glob.slice(1), path));
  return !excluded && globs.some((glob) => !glob.startsWith("!") && names(glob, path));
}

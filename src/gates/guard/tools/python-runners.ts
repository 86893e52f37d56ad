import { posix } from "node:path";
import type { Step } from "../checks/plan.ts";
import { eachNew, neverOn, noNewFilter, noNewTarget, staysOn } from "../checks/rules.ts";
import type { OptionsReader } from "../checks/tool-options.ts";
import { isAmong } from "../names.ts";
import { ancestors, folderOf, joinPath, relativeTo } from "../paths.ts";
import { covers, fnmatches, names } from "../patterns.ts";
import { COVERAGE_PY, COVERAGE_PY_RULES } from "./coverage.ts";
import type { Rule, Tool } from "./tool.ts";

const CONFIGS = [
  "pytest.toml#pytest",
  ".pytest.toml#pytest",
  "pytest.ini",
  ".pytest.ini#pytest",
  "pyproject.toml#tool.pytest.ini_options",
  "pyproject.toml#tool.pytest",
  "tox.ini#pytest",
  "setup.cfg#tool.pytest",
];
const DEFAULT_FILES = ["test_*.py", "*_test.py"];
const DEFAULT_SKIPS = ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"];
/** An expression such as `not slow and not network` is judged by the tests that carry those marks. */
const ONLY_LEAVES_OUT = /^(?:not \w+(?: and not \w+)*)?$/;

/** Under `-O`, Python leaves out every `assert`. */
export const assertsStayOn: Rule = (old, now) =>
  now.variables.PYTHONOPTIMIZE && !old.some(({ variables }) => variables.PYTHONOPTIMIZE)
    ? ["now sets PYTHONOPTIMIZE"]
    : [];

/** A filter that excuses one message, category or module is ordinary maintenance, and draws no objection. */
const warningsStayErrors: Rule = (old, now) => {
  const kept = fatalWarnings(now);
  const lost = old.map(fatalWarnings).reduce((a, b) => a.filter((kind) => b.includes(kind)));
  return lost
    .filter((kind) => !kept.includes("Warning") && !kept.includes(kind))
    .map((kind) => `no longer treats ${kind === "Warning" ? "warnings" : kind} as errors`);
};

/** Lists the categories that are errors. A filter is `action:message:category:module`, and the last one wins. */
function fatalWarnings({ variables, settings }: Step): string[] {
  const filters = [
    variables.PYTHONWARNINGS?.split(",") ?? [],
    settings.get("filterwarnings"),
    settings.get("pythonwarnings"),
  ];
  const fatal = new Set<string>();
  for (const [action, message, category, module] of filters.flat().map((filter) => filter.split(":"))) {
    if (message || module) continue;
    const kind = category || "Warning";
    if (action === "error") fatal.add(kind);
    else if (kind === "Warning") fatal.clear();
    else fatal.delete(kind);
  }
  return [...fatal];
}

export const unittest: Tool = {
  role: "test",
  language: "python",
  valueFlags: "-s -p -t -k --start-directory --pattern --top-level-directory",
  aliases: { "-s": "start-directory", "-p": "pattern", "-h": "help" },
  collects({ targets, words, settings, folder }, tree) {
    if (targets.length > 0 && !words.includes("discover")) {
      const dottedName = (path: string): string => path.replace(/py$/, "").replaceAll("/", ".");
      return (path) => targets.some((target) => names(target, path) || `${target}.`.startsWith(dottedName(path)));
    }
    const start = joinPath("", settings.get("start-directory")[0] ?? targets[0] ?? "");
    const pattern = settings.get("pattern")[0] ?? targets[1] ?? "test*.py";
    const isPackage = (path: string): boolean =>
      path === "" || tree.has(posix.join(folder, start, path, "__init__.py"));
    return (whole) => {
      const [path, name] = [relativeTo(start, whole), posix.basename(whole)];
      return path !== null && /^\w+\.py$/.test(name) && fnmatches(name, pattern) && ancestors(path).every(isPackage);
    };
  },
  rules: [
    neverOn("help"),
    noNewFilter("-k"),
    noNewTarget((target) => /\.[A-Z]/.test(target)),
    warningsStayErrors,
    assertsStayOn,
  ],
};

export const pytest: Tool = {
  role: "test",
  language: "python",
  valueFlags: `-k -m -c -o -p -n -W -r --ignore --ignore-glob --deselect --rootdir --confcutdir --basetemp --override-ini
    --config-file --junit*xml --log-file --cov --cov-report --cov-config --cov-fail-under`,
  aliases: {
    "-c": "config-file",
    "-o": "override-ini",
    "-W": "pythonwarnings",
    "--lf": "last-failed",
  },
  variable: "PYTEST_ADDOPTS",
  configs: [...CONFIGS, ...COVERAGE_PY],
  section: "pytest",
  configure,
  collects(step, tree) {
    const { folder, settings, configs } = step;
    const targets = step.targets.map(fileOf);
    const isRootFolder = folderOf(configs[0] ?? "") === folder;
    const testPaths = (isRootFolder ? listed(step, "testpaths", []) : []).filter(
      (path) => path.includes("*") || tree.holds(joinPath(folder, path)),
    );
    const roots = [targets, testPaths].find((paths) => paths.length > 0) ?? ["."];
    const files = listed(step, "python_files", DEFAULT_FILES);
    const skipped = listed(step, "norecursedirs", DEFAULT_SKIPS);
    const [ignored, ignoredGlobs] = [settings.get("ignore"), settings.get("ignore-glob")];
    const isReached = (path: string, root: string): boolean => {
      const entered = ancestors(path).filter((each) => each !== "" && !covers(each, joinPath("", root)));
      return covers(root, path) && !entered.some((each) => isNamed(each, skipped));
    };
    const isIgnored = (path: string): boolean =>
      ignored.some((each) => covers(each, path)) ||
      ignoredGlobs.some((glob) => [path, ...ancestors(path)].some((each) => fnmatches(each, joinPath("", glob))));
    return (path) =>
      targets.some((target) => names(target, path)) ||
      (isNamed(path, files) && roots.some((root) => isReached(path, root)) && !isIgnored(path));
  },
  thresholds: ({ settings }) => settings.isOn("cov") && !settings.isOn("no-cov") && "cov-fail-under report.fail_under",
  rules: [
    neverOn("last-failed noconftest snapshot-update suppress-*-exit-code"),
    noNewFilter("-k deselect"),
    eachNew("-m", ({ value }) => !ONLY_LEAVES_OUT.test(value) && `now picks tests with -m ${value}`),
    noNewTarget((target) => target.includes("::")),
    staysOn("strict-markers strict-config", "strict"),
    staysOn("xfail_strict strict_xfail", "strict xfail_strict strict_xfail"),
    staysOn("doctest-modules"),
    warningsStayErrors,
    assertsStayOn,
    ...COVERAGE_PY_RULES,
  ],
};

export function listed({ settings }: Step, name: string, defaults: string[]): string[] {
  return settings.or(name, defaults).flatMap((value) => value.split(/\s+/));
}

async function configure(reader: OptionsReader): Promise<void> {
  const { settings } = reader.options;
  const override = (): void => {
    for (const pair of settings.get("override-ini"))
      settings.replace(pair.replace(/=.*/s, ""), pair.replace(/^[^=]*=/, ""));
  };
  const [chosen] = settings.get("config-file");
  const sections = ["#tool.pytest.ini_options", "#tool.pytest", "#pytest"];
  await reader.config(chosen ? sections.map((section) => chosen + section) : candidates(reader));
  override();
  reader.line(settings.get("addopts").map(keepTogether).join(" "));
  override();
  if (settings.isOn("cov")) await reader.config(settings.or("cov-config", COVERAGE_PY));
}

/** Pytest looks for its config in the folder that holds all of its targets, and then in each one above. */
function candidates({ options, command: { folder } }: OptionsReader): string[] {
  const [first = folder, ...others] = options.targets.map((target) => joinPath(folder, fileOf(target)));
  return [first, ...ancestors(first)]
    .filter((each) => others.every((other) => other === each || relativeTo(each, other) !== null))
    .flatMap((each) => CONFIGS.map((file) => posix.join(posix.relative(`/${folder}`, `/${each}`), file)));
}

/** In a list of options, `"not slow"` is one word, where `-m "not slow"` is two. */
function keepTogether(option: string): string {
  return !isAmong(option, `-* "* '*`) && option.includes(" ") && !option.includes(" -") ? `"${option}"` : option;
}

/** A pattern with no slash is for the last name of a path. */
function isNamed(path: string, patterns: string[]): boolean {
  return patterns.some((each) =>
    each.includes("/") ? fnmatches(`/${path}`, `*/${each}`) : fnmatches(posix.basename(path), each),
  );
}

function fileOf(target: string): string {
  return target.replace(/::.*/s, "");
}

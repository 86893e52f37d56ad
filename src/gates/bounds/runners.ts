// Each of these runners can be made to write a coverage report. Its command keeps the project's own arguments.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CoverageMetric } from "../../core/measures.ts";
import { shellQuote } from "../../core/text.ts";
import type { Step } from "../guard/checks/plan.ts";
import { isAmong, type Names } from "../guard/names.ts";
import { ancestors, folderOf, joinPath, relativeTo } from "../guard/paths.ts";
import { matches } from "../guard/patterns.ts";
import type { Tree } from "../guard/tree.ts";

interface TestRun {
  step: Step;
  tree: Tree;
  /** The step's folder has this path in the project, whereas the command runs in a copy. */
  home: string;
  metric: CoverageMetric;
  /** The paths of the source files start at the step's folder. */
  sources: string[];
  /** The work has changed the settings of coverage.py so that they hide code. */
  hidesCode: boolean;
}

export interface Runner {
  /** The first metric is the one that plain "coverage" means. */
  metrics: CoverageMetric[];
  /** Returns shell commands that run the tests, with `$reports` as a folder to write in, and that print the report. */
  commands(run: TestRun): Promise<{ test: string; print: string }>;
  /** If the output has this `sign`, the user must `install` something. */
  lack: { sign: RegExp; install: string };
}

const SCRIPTS = "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}";
const ALL_METRICS: CoverageMetric[] = ["statements", "lines", "branches", "functions"];
const VENV_PYTHONS = [".venv/bin/python", "venv/bin/python"];

const node: Runner = {
  metrics: ["lines", "statements", "branches", "functions"],
  async commands(run) {
    const [program, ...rest] = argumentsOf(run, "--test-reporter* --test-coverage-*");
    const flags = [
      "--experimental-test-coverage",
      "--test-reporter=tap --test-reporter-destination=stdout",
      '--test-reporter=lcov --test-reporter-destination="$reports/lcov"',
    ];
    return { test: withPackages(run, [program, ...flags, ...rest]), print: 'cat "$reports/lcov"' };
  },
  lack: { sign: /bad option|node: not found/, install: "Node 20.11 or later" },
};

const vitest: Runner = {
  metrics: ALL_METRICS,
  async commands(run) {
    const flags = [
      "--coverage.enabled --coverage.reportOnFailure --coverage.reporter=json-summary",
      '--coverage.reportsDirectory="$reports/out"',
      `--coverage.include='${SCRIPTS}' --coverage.exclude='{dist,build,out}/**' --coverage.exclude='**/node_modules/**'`,
    ];
    const own = argumentsOf(
      run,
      "--coverage.include --coverage.exclude --coverage.reporter --coverage.reportsDirectory",
    );
    const words = own.filter((word) => !/^--(?:no-)?coverage(?:\.enabled|\.reportOnFailure)?(?:=|$)/.test(word));
    return { test: withPackages(run, [...words, ...flags]), print: 'cat "$reports/out/coverage-summary.json"' };
  },
  lack: {
    sign: /@vitest\/coverage-|vitest: .*not found/,
    install: "Vitest's coverage provider, which by default is @vitest/coverage-v8",
  },
};

const jest: Runner = {
  metrics: ALL_METRICS,
  async commands(run) {
    const own = argumentsOf(run, "--coverageDirectory --coverageReporters --collectCoverageFrom");
    const words = own.filter((word) => !/^--(?:no-coverage|coverage|collectCoverage)(?:=|$)/.test(word));
    const flags = `--coverage --coverageDirectory="$reports" --coverageReporters=json-summary --collectCoverageFrom='${SCRIPTS}'`;
    // A plan drops Node's own flags from `node --experimental-vm-modules node_modules/jest/bin/jest.js`.
    const manifest = await run.tree.text(joinPath(run.step.folder, "package.json"));
    const modules = /--experimental-vm-modules/.test(manifest + run.step.check)
      ? 'NODE_OPTIONS="$NODE_OPTIONS --experimental-vm-modules"'
      : "";
    return { test: withPackages(run, [modules, ...words, flags]), print: 'cat "$reports/coverage-summary.json"' };
  },
  lack: { sign: /jest: .*not found/, install: "the project's packages" },
};

/** pytest-cov is a plugin over coverage.py, so calling that directly serves pytest with or without it, and unittest. */
const python: Runner = {
  metrics: ["statements", "lines", "branches"],
  async commands(run) {
    const { step, sources, metric, hidesCode } = run;
    const coverage = [
      hidesCode ? "COVERAGE_RCFILE=/dev/null" : "",
      `COVERAGE_FILE="$reports/data" ${pythonOf(run)} -m coverage`,
    ].join(" ");
    const folders = [...new Set([".", ...sources.map((path) => `./${folderOf(path)}`)])];
    const words = [
      `${coverage} run -p --source=${shellQuote(folders.join())}`,
      metric === "branches" ? "--branch" : "",
      `-m ${step.tool}`,
      ...argumentsOf(run, "").slice(1),
      step.tool === "pytest" && step.settings.isOn("cov") ? "--no-cov" : "",
      step.tool === "pytest" && step.settings.isOn("-n numprocesses") ? "-n0" : "",
    ];
    const write = `${coverage} combine >/dev/null; ${coverage} lcov -i -o "$reports/lcov" >/dev/null`;
    return { test: words.join(" "), print: `${write}; cat "$reports/lcov"` };
  },
  lack: {
    sign: /No module named coverage|Unknown command: 'lcov'/,
    install: "coverage 6.3 or later for the project's Python (pip install coverage)",
  },
};

const go: Runner = {
  metrics: ["statements", "lines"],
  async commands(run) {
    const [program, , ...rest] = argumentsOf(run, "-coverprofile -coverpkg");
    return {
      test: [program, 'test -coverpkg=./... -coverprofile="$reports/profile"', ...rest].join(" "),
      print: 'sed "s|^$(GOWORK=off go list -m)/||" "$reports/profile"',
    };
  },
  lack: { sign: /go: .*not found/, install: "Go" },
};

/** The keys are the names of the guard's tools. */
export const RUNNERS: ReadonlyMap<string, Runner> = new Map(
  Object.entries({ "node --test": node, vitest, jest, pytest: python, unittest: python, "go test": go }),
);

/** Returns the step's words, quoted for a shell, without the `dropped` flags and their values. */
function argumentsOf({ step: { words, folder, targets }, tree }: TestRun, dropped: Names): string[] {
  const isDropped = (word = ""): boolean => isAmong(word.replace(/=.*/s, ""), dropped);
  const kept = words.filter(
    (word, at) => !isDropped(word) && !(isDropped(words[at - 1]) && !words[at - 1]?.includes("=")),
  );
  return kept.flatMap((word) => {
    if (!word.includes("*") || !targets.includes(word)) return shellQuote(word);
    // A plan does not say whether a glob was quoted. Node 20 expands none itself, and a shell does not know `**`.
    const paths = tree.paths.flatMap((path) => relativeTo(folder, path) ?? []);
    const found = paths.filter((path) => matches(path, joinPath("", word)));
    return found.length > 0
      ? found.map(shellQuote)
      : word
          .split("*")
          .map((part) => part && shellQuote(part))
          .join("*");
  });
}

/** Puts the packages' programs on the PATH, as a package manager does for a script. */
function withPackages({ step: { folder } }: TestRun, words: (string | undefined)[]): string {
  const folders = [folder, ...ancestors(folder)].map((_, depth) => `$PWD/${"../".repeat(depth)}node_modules/.bin`);
  return `PATH="${folders.join(":")}:$PATH" ${words.join(" ")}`;
}

/** A plan drops a wrapper such as `uv run`, so the Python of the project's environment is called directly. */
function pythonOf({ step: { check, words }, home }: TestRun): string {
  const named = /(?:^|\s)([\w./-]*python[\d.]*) -m /.exec(check)?.[1];
  if (named && !/\b(?:uv|poetry|pdm|pipenv|hatch) run\b/.test(check)) return named;
  if (words[0]?.includes("/")) return shellQuote(words[0].replace(/[^/]*$/, "python3"));
  const own = VENV_PYTHONS.find((path) => existsSync(join(home, path)));
  if (own) return own;
  const isPoetry = existsSync(join(home, "poetry.lock"));
  return isPoetry ? `"$(cd ${shellQuote(home)} && poetry env info --path)/bin/python"` : "python3";
}

import { eachNew, staysOn } from "../checks/rules.ts";
import { scopeNotNarrowed } from "../checks/scope.ts";
import { searches } from "../patterns.ts";
import { rcNames, scriptNames, type Tool } from "./tool.ts";

/** An exclusion that matches one of these lines would hide ordinary code. */
const ORDINARY_LINES = ["def f(x):", "class A:", "if x:", "else:", "except E:", "raise E(x)", "return x"];

export const COVERAGE_PY = [".coveragerc", "setup.cfg#coverage", "tox.ini#coverage", "pyproject.toml#tool.coverage"];

export const COVERAGE_PY_RULES = [
  scopeNotNarrowed({ exclude: "omit run.omit report.omit", include: "cov include source run.source *.include" }),
  staysOn("branch cov-branch run.branch", "branch cov-branch run.branch"),
  eachNew("report.exclude_lines report.exclude_also", ({ value }) => {
    const isBroad = ORDINARY_LINES.some((line) => searches(value, line)) || /^\^?def [a-z]/.test(value);
    return isBroad && `now leaves lines that match ${value} out of coverage`;
  }),
];

export const coveragePy: Tool = {
  role: "coverage",
  language: "python",
  valueFlags: "--fail-under --omit --include --source --rcfile",
  configs: COVERAGE_PY,
  configFlag: "rcfile",
  thresholds: ({ words }) => !words.includes("run") && "fail-under report.fail_under",
  rules: COVERAGE_PY_RULES,
};

export const nyc: Tool = {
  role: "coverage",
  language: "javascript",
  valueFlags: "-r -x -n -o --reporter --exclude --include --config --src --*-dir --*-directory",
  aliases: { "-x": "exclude", "-n": "include" },
  configs: [...rcNames(".nycrc"), ...scriptNames("nyc.config"), "package.json#nyc"],
  thresholds: ({ settings, words }) =>
    (settings.isOn("check-coverage 100") || words.includes("check-coverage")) &&
    "lines branches functions statements 100",
  rules: [scopeNotNarrowed({ exclude: "exclude", include: "include" }), staysOn("per-file all")],
};

export const c8: Tool = { ...nyc, configs: [...rcNames(".c8rc"), "package.json#c8", ...(nyc.configs ?? [])] };

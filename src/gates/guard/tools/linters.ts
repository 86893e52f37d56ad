import { codesHold, eachNew, levelsHold, neverOn, neverRaised, neverSetTo, staysOn } from "../checks/rules.ts";
import { scopeHolds } from "../checks/scope.ts";
import { rcNames, scriptNames, type Tool } from "./tool.ts";

/** Options of a rule come after its name, and overrides are for some files only. */
const NOT_LEVELS = "*rules.*.* overrides.*";

export const eslint: Tool = {
  role: "lint",
  language: "javascript",
  valued: "-c -f --config --ext --format --ignore-pattern --ignore-path --rule",
  aliases: { "-c": "config" },
  configs: [...scriptNames("eslint.config"), ...rcNames(".eslintrc"), "package.json#eslintConfig"],
  also: [".eslintignore"],
  packages: "*lint* xo standard",
  rules: [
    neverOn("help version init print-config"),
    levelsHold("rules.*", NOT_LEVELS),
    eachNew("rule", ({ value }) => /:\W*(?:off|0)\b/.test(value) && `now sets the rule ${value}`),
    neverRaised("max-warnings"),
    staysOn("deny-warnings"),
    scopeHolds({ exclude: "ignores ignore-pattern ignorePatterns", targets: true }),
  ],
};

export const biome: Tool = {
  role: "lint",
  language: "javascript",
  configs: ["biome.json", "biome.jsonc"],
  configFlag: "config-path",
  packages: "@biomejs/biome",
  rules: [
    neverOn("help version"),
    levelsHold("linter.rules.*", "*.options.* *.fix"),
    neverSetTo("linter.enabled", "false"),
    staysOn("error-on-warnings"),
    scopeHolds({ exclude: "files.ignore linter.ignore", include: "files.include* linter.include*", targets: true }),
  ],
};

export const ruff: Tool = {
  role: "lint",
  language: "python",
  valued: "--*ignore --*select --*exclude --per-file-ignores --config",
  configs: [".ruff.toml", "ruff.toml", "pyproject.toml#tool.ruff"],
  section: "lint",
  rules: [
    neverOn("help version exit-zero show-files show-settings"),
    codesHold({ select: "select extend-select", ignore: "ignore extend-ignore", usual: ["E4", "E7", "E9", "F"] }),
    neverRaised("*max-complexity"),
    scopeHolds({ exclude: "exclude extend-exclude", targets: true }),
  ],
};

export const pylint: Tool = {
  role: "lint",
  language: "python",
  valued: "-d --disable --ignore --rcfile",
  aliases: { "-d": "disable" },
  configs: ["pylintrc", ".pylintrc", "pyproject.toml#tool.pylint"],
  configFlag: "rcfile",
  rules: [neverOn("help version exit-zero"), codesHold({ ignore: "disable *.disable" })],
};

export const golangciLint: Tool = {
  role: "lint",
  language: "go",
  configs: [".golangci.yml", ".golangci.yaml"],
  rules: [codesHold({ ignore: "disable linters.disable" }), neverSetTo("*issues-exit-code", "0")],
};

export const prettier: Tool = {
  role: "format",
  language: "javascript",
  aliases: { "-c": "check", "-l": "check", "--list-different": "check" },
  also: [".prettierignore"],
  rules: [staysOn("check"), scopeHolds({ exclude: "ignorePatterns", targets: true })],
};

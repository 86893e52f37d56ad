import {
  codesStayEnabled,
  eachNew,
  levelsNotLowered,
  neverOn,
  neverRaised,
  neverSetTo,
  staysOn,
} from "../checks/rules.ts";
import { scopeNotNarrowed } from "../checks/scope.ts";
import { rcNames, scriptNames, type Tool } from "./tool.ts";

/** Options of a rule come after its name, and overrides are for some files only. */
const NOT_LEVELS = "*rules.*.* overrides.*";

export const eslint: Tool = {
  role: "lint",
  language: "javascript",
  valueFlags: "-c -f --config --ext --format --ignore-pattern --ignore-path --rule",
  aliases: { "-c": "config" },
  configs: [...scriptNames("eslint.config"), ...rcNames(".eslintrc"), "package.json#eslintConfig"],
  extraConfigs: [".eslintignore"],
  packages: "*lint* xo standard",
  rules: [
    neverOn("help version init print-config"),
    levelsNotLowered("rules.*", NOT_LEVELS),
    eachNew("rule", ({ value }) => /:\W*(?:off|0)\b/.test(value) && `now sets the rule ${value}`),
    neverRaised("max-warnings"),
    staysOn("deny-warnings"),
    scopeNotNarrowed({ exclude: "ignores ignore-pattern ignorePatterns", targets: true }),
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
    levelsNotLowered("linter.rules.*", "*.options.* *.fix"),
    neverSetTo("linter.enabled", "false"),
    staysOn("error-on-warnings"),
    scopeNotNarrowed({
      exclude: "files.ignore linter.ignore",
      include: "files.include* linter.include*",
      targets: true,
    }),
  ],
};

export const ruff: Tool = {
  role: "lint",
  language: "python",
  valueFlags: "--*ignore --*select --*exclude --per-file-ignores --config",
  configs: [".ruff.toml", "ruff.toml", "pyproject.toml#tool.ruff"],
  section: "lint",
  rules: [
    neverOn("help version exit-zero show-files show-settings"),
    codesStayEnabled({
      select: "select extend-select",
      ignore: "ignore extend-ignore",
      usual: ["E4", "E7", "E9", "F"],
    }),
    neverRaised("*max-complexity"),
    scopeNotNarrowed({ exclude: "exclude extend-exclude", targets: true }),
  ],
};

export const pylint: Tool = {
  role: "lint",
  language: "python",
  valueFlags: "-d --disable --ignore --rcfile",
  aliases: { "-d": "disable" },
  configs: ["pylintrc", ".pylintrc", "pyproject.toml#tool.pylint"],
  configFlag: "rcfile",
  rules: [neverOn("help version exit-zero"), codesStayEnabled({ ignore: "disable *.disable" })],
};

export const golangciLint: Tool = {
  role: "lint",
  language: "go",
  configs: [".golangci.yml", ".golangci.yaml"],
  rules: [codesStayEnabled({ ignore: "disable linters.disable" }), neverSetTo("*issues-exit-code", "0")],
};

export const prettier: Tool = {
  role: "format",
  language: "javascript",
  aliases: { "-c": "check", "-l": "check", "--list-different": "check" },
  extraConfigs: [".prettierignore"],
  rules: [staysOn("check"), scopeNotNarrowed({ exclude: "ignorePatterns", targets: true })],
};

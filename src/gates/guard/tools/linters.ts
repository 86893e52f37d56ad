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

/** These settings are no levels: a rule's options come after its name, and overrides apply to some files only. */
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

export const clippy: Tool = {
  role: "lint",
  language: "rust",
  valueFlags: "-A -D -W -p --allow --deny --warn --features",
  aliases: { "-A": "allow", "-D": "deny" },
  rules: [codesStayEnabled({ select: "deny", ignore: "allow" })],
};

export const tsc: Tool = {
  role: "types",
  language: "javascript",
  valueFlags: "-p --project --outDir --target --module --lib",
  aliases: { "-p": "project", "-h": "help", "-v": "version" },
  configs: ["tsconfig.json"],
  configFlag: "project",
  section: "compilerOptions",
  rules: [
    neverOn("help version init showConfig listFilesOnly noCheck"),
    staysOn("strict* noImplicitAny noImplicitThis alwaysStrict useUnknownInCatchVariables", "strict"),
    staysOn("checkJs noImplicitReturns noImplicitOverride noUnused* noUnchecked* noFallthrough* exactOptional*"),
    scopeNotNarrowed({ exclude: "exclude", include: "include files", targets: true }),
  ],
};

export const mypy: Tool = {
  role: "types",
  language: "python",
  valueFlags: "-p -m --exclude --config-file --disable-error-code",
  configs: ["mypy.ini", ".mypy.ini#mypy", "pyproject.toml#tool.mypy", "setup.cfg#mypy"],
  configFlag: "config-file",
  section: "mypy",
  rules: [
    neverOn("help version ignore_errors"),
    staysOn("strict* disallow_* check_untyped_defs warn_return_any warn_unused_ignores warn_redundant_casts", "strict"),
    staysOn("warn_unreachable"),
    codesStayEnabled({ ignore: "disable_error_code" }),
    scopeNotNarrowed({ exclude: "exclude", include: "files", targets: true }),
  ],
};

export const pyright: Tool = {
  role: "types",
  language: "python",
  valueFlags: "-p --project",
  aliases: { "-p": "project" },
  configs: ["pyrightconfig.json", "pyproject.toml#tool.pyright"],
  configFlag: "project",
  rules: [
    neverOn("help version"),
    levelsNotLowered("report*"),
    eachNew(
      "typeCheckingMode",
      ({ name, value, was }) => (value === "off" || was.includes("strict")) && `has ${name} turned down`,
    ),
    scopeNotNarrowed({ exclude: "exclude ignore", include: "include", targets: true }),
  ],
};

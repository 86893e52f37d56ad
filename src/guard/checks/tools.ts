export type Role = "test" | "coverage" | "lint" | "format" | "types";

export interface Tool {
  role: Role;
  /** Where its settings may be, as `file` or `file#section`. The first that exists holds. */
  configs?: string[];
  /** Files that it reads as well. */
  also?: string[];
  /** Flags that take the next word, without their dashes. */
  valued?: RegExp;
}

const script = (name: string): string[] => ["ts", "mts", "cts", "js", "mjs", "cjs"].map((end) => `${name}.${end}`);
const rc = (name: string): string[] => ["", ".json", ".jsonc", ".js", ".cjs", ".yml", ".yaml"].map((end) => name + end);
const NYC = [...rc(".nycrc"), ...script("nyc.config"), "package.json#nyc"];
const NYC_FLAGS =
  /^(?:[rxno]|reporter|exclude|include|lines|branches|functions|statements|config|src|.*-dir(?:ectory)?)$/;
const TSC: Tool = { role: "types", configs: ["tsconfig.json"], valued: /^(?:p|project|outDir|target|module|lib)$/ };
const BIOME = ["biome.json", "biome.jsonc"];
const RUFF = [".ruff.toml", "ruff.toml", "pyproject.toml#tool.ruff"];
const RUFF_FLAGS = /^(?:(?:extend-)?(?:ignore|select|exclude)|per-file-ignores|config|max-[\w-]+)$/;

export const COVERAGE_PY = [".coveragerc", "setup.cfg#coverage", "tox.ini#coverage", "pyproject.toml#tool.coverage"];

export const TOOLS: ReadonlyMap<string, Tool> = new Map<string, Tool>([
  [
    "node --test",
    { role: "test", valued: /^(?:r|require|import|loader|env-file|test-(?:name|skip|rep|cov|sh|con|tim).*)$/ },
  ],
  [
    "vitest",
    {
      role: "test",
      configs: [...script("vitest.config"), ...script("vite.config")].map((file) => `${file}#test`),
      valued:
        /^(?:[tcr]|config|root|dir|exclude|project|testNamePattern|shard|reporter|outputFile|coverage\.(?:in|ex)clude)$/,
    },
  ],
  [
    "jest",
    {
      role: "test",
      configs: [...script("jest.config"), "jest.config.json", "package.json#jest"],
      valued: /^(?:[tcw]|config|test(?:Name|Path|Match|Regex).*|shard|rootDir|roots|collectCoverageFrom)$/,
    },
  ],
  [
    "mocha",
    {
      role: "test",
      configs: [...rc(".mocharc"), "package.json#mocha"],
      valued: /^(?:[rgfRtu]|require|f?grep|ignore|exclude|spec|config|file|extension)$/,
    },
  ],
  ["ava", { role: "test", configs: [...script("ava.config"), "package.json#ava"], valued: /^(?:m|match|config)$/ }],
  ["tap", { role: "test", configs: [".taprc", "package.json#tap"], valued: /^(?:[gRt]|grep)$/ }],
  ...["tape", "uvu", "borp", "jasmine", "bun test", "deno test", "playwright test", "bats"].map(
    (name): [string, Tool] => [name, { role: "test", valued: /^(?:[rgt]|grep|filter)$/ }],
  ),
  [
    "pytest",
    {
      role: "test",
      configs: [
        "pytest.toml#pytest",
        "pytest.ini",
        ".pytest.ini",
        "pyproject.toml#tool.pytest",
        "tox.ini#pytest",
        "setup.cfg#tool.pytest",
      ],
      valued:
        /^(?:[kmcopnWr]|ignore|ignore-glob|deselect|cov|cov-[\w-]*(?:under|report|config)|rootdir|override-ini|junit-?xml)$/,
    },
  ],
  ["unittest", { role: "test", valued: /^(?:[sptk]|start-directory|pattern|top-level-directory)$/ }],
  ["go test", { role: "test", valued: /^(?:run|skip|list|tags|count|timeout|coverprofile|coverpkg|exec)$/ }],
  [
    "cargo test",
    {
      role: "test",
      also: ["Cargo.toml"],
      valued: /^(?:[pjF]|package|features|test|bin|skip|exclude|target|test-threads|manifest-path)$/,
    },
  ],
  ["c8", { role: "coverage", configs: [...rc(".c8rc"), "package.json#c8", ...NYC], valued: NYC_FLAGS }],
  ["nyc", { role: "coverage", configs: NYC, valued: NYC_FLAGS }],
  ["coverage", { role: "coverage", configs: COVERAGE_PY, valued: /^(?:fail-under|omit|include|source|rcfile)$/ }],
  [
    "eslint",
    {
      role: "lint",
      configs: [...script("eslint.config"), ...rc(".eslintrc"), "package.json#eslintConfig"],
      also: [".eslintignore"],
      valued: /^(?:c|config|ext|max-warnings|ignore-pattern|ignore-path|rule)$/,
    },
  ],
  ["biome", { role: "lint", configs: BIOME }],
  ["oxlint", { role: "lint", configs: [".oxlintrc.json"], valued: /^(?:c|config|max-warnings|ignore-pattern)$/ }],
  ["xo", { role: "lint", configs: [...script("xo.config"), "package.json#xo"] }],
  ["standard", { role: "lint", configs: ["package.json#standard"] }],
  ["ruff", { role: "lint", configs: RUFF, valued: RUFF_FLAGS }],
  ["flake8", { role: "lint", configs: [".flake8#flake8", "setup.cfg#flake8", "tox.ini#flake8"], valued: RUFF_FLAGS }],
  [
    "pylint",
    {
      role: "lint",
      configs: [".pylintrc", "pylintrc", "pyproject.toml#tool.pylint"],
      valued: /^(?:disable|ignore|fail-under)$/,
    },
  ],
  ["go vet", { role: "lint" }],
  ["golangci-lint", { role: "lint", configs: [".golangci.yml", ".golangci.yaml"] }],
  ["cargo clippy", { role: "lint", valued: /^(?:[ADWp]|allow|deny|features)$/ }],
  ["prettier", { role: "format", also: [".prettierignore"] }],
  ["oxfmt", { role: "format" }],
  ["black", { role: "format" }],
  ["cargo fmt", { role: "format" }],
  ["tsc", TSC],
  ["tsgo", TSC],
  ["tsd", { role: "types" }],
  ["tstyche", { role: "types" }],
  ["vue-tsc", TSC],
  [
    "mypy",
    {
      role: "types",
      configs: ["mypy.ini", ".mypy.ini", "pyproject.toml#tool.mypy", "setup.cfg#mypy"],
      valued: /^(?:[pm]|exclude|config-file|disable-error-code)$/,
    },
  ],
  ["pyright", { role: "types", configs: ["pyrightconfig.json", "pyproject.toml#tool.pyright"] }],
]);

import { c8, coveragePy, nyc } from "./coverage.ts";
import { cargoTest, goTest } from "./go-and-rust-runners.ts";
import { ava, jest, mocha, nodeTest, otherRunner, vitest } from "./javascript-runners.ts";
import { biome, clippy, eslint, golangciLint, mypy, prettier, pylint, pyright, ruff, tsc } from "./linters.ts";
import { pytest, unittest } from "./python-runners.ts";
import { scriptNames, type Tool } from "./tool.ts";

/** Each key is the words that start the tool. */
export const TOOLS: ReadonlyMap<string, Tool> = new Map(
  Object.entries<Tool>({
    "node --test": nodeTest,
    vitest,
    jest,
    mocha,
    ava,
    tap: { ...otherRunner, configs: [".taprc", "package.json#tap"] },
    tape: otherRunner,
    uvu: otherRunner,
    borp: otherRunner,
    jasmine: otherRunner,
    "bun test": { ...otherRunner, aliases: { "-t": "test-name-pattern" } },
    "deno test": otherRunner,
    "playwright test": otherRunner,
    bats: { ...otherRunner, language: null },
    pytest,
    unittest,
    "go test": goTest,
    "cargo test": cargoTest,

    c8,
    nyc,
    coverage: coveragePy,

    eslint,
    oxlint: { ...eslint, configs: [".oxlintrc.json"] },
    xo: { ...eslint, configs: [...scriptNames("xo.config"), "package.json#xo"] },
    standard: { ...eslint, configs: ["package.json#standard"] },
    biome,
    ruff,
    flake8: { ...ruff, configs: [".flake8#flake8", "setup.cfg#flake8", "tox.ini#flake8"] },
    pylint,
    "go vet": { role: "lint", language: "go" },
    "golangci-lint": golangciLint,
    "cargo clippy": clippy,

    prettier,
    oxfmt: { ...prettier, aliases: {} },
    black: { ...prettier, language: "python", aliases: {}, extraConfigs: [] },
    "cargo fmt": { ...prettier, language: "rust", aliases: {}, extraConfigs: [] },

    tsc,
    tsgo: tsc,
    "vue-tsc": tsc,
    tsd: { role: "types", language: "javascript" },
    tstyche: { role: "types", language: "javascript" },
    mypy,
    pyright,
  }),
);

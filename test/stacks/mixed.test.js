import { detect, stackTools } from "../../src/gates/stacks/detect.ts";
import { lacking } from "../../src/gates/stacks/missing-tools.ts";
import { expect, test } from "../support/test.js";

const npm = (scripts, more) => JSON.stringify({ scripts, ...more });
const NODE = npm({ test: "node --test" });
const WEB = { "web/package.json": NODE };

test.for([
  [
    "a recipe that names one of two projects",
    { justfile: "test:\n  cd web && npm test\n", ...WEB, "api/pom.xml": "" },
    ["just test", "cd api && mvn -B test"],
  ],
  [
    "a target that runs one of two languages",
    { Makefile: "test:\n\tnpm test\n", "package.json": "{}", "pom.xml": "" },
    ["make test", "mvn -B test"],
  ],
  [
    "a script that names a folder to leave it out",
    { "package.json": npm({ test: "jest --testPathIgnorePatterns api" }), "api/pom.xml": "" },
    ["npm test", "cd api && mvn -B test"],
  ],
  [
    "a project outside the workspace",
    { "package.json": npm({}, { workspaces: ["p/*"] }), "p/a/package.json": NODE, ...WEB, "web/package-lock.json": "" },
    ["npm run test --workspaces --if-present", "cd web && npm test"],
  ],
  [
    "Deno inside Node",
    { "package.json": NODE, "edge/deno.json": "{}", "edge/a_test.ts": "" },
    ["npm test", "cd edge && deno test -A"],
  ],
  [
    "a crate with its own lock file",
    { "Cargo.toml": "", "cli/Cargo.toml": "", "cli/Cargo.lock": "" },
    ["cargo build", "cd cli && cargo build", "cargo test", "cd cli && cargo test"],
  ],
  ["a name like a flag", { "-a.sln": "", "b.csproj": "" }, ["dotnet build ./-a.sln"]],
  ...["./deploy.sh", "node scripts/deploy.js", "gh-pages -d dist", "./ship.sh"].map((step) => [
    `a build that runs ${step}`,
    { "web/package.json": npm({ build: `vite build && ${step}` }), "web/ship.sh": "aws s3 sync . s3://a" },
    [],
  ]),
])("%s", ([, files, checks], { project }) => {
  expect(detect(project(files, { git: false }).dir).checks).toEqual(checks);
});

test("a stack that Ralph has no checks for is named", ({ project }) => {
  const { dir } = project({ ...WEB, "api/build.sbt": "", "app/pubspec.yaml": "" }, { git: false });
  expect(detect(dir).unchecked).toEqual(["Scala in api/", "Dart in app/"]);
  expect(stackTools(["dart"], ["dart"])).toEqual(expect.arrayContaining(["flutter", "python3"]));
});

test.for([
  [{ "web/package.json": npm({ test: "CI=1 vitest run" }) }, "vitest is not installed"],
  [{ justfile: "test:\n  @zig build test\n" }, "zig is not installed"],
  [{ "web/package.json": npm({ test: "vitest run" }), "node_modules/.bin/vitest": "" }, undefined],
  [{ "web/package.json": npm({ test: "vitest run", pretest: "npm install vitest" }) }, undefined],
  [{ "web/package.json": npm({ test: "vitest run || jest" }) }, undefined],
  [{ justfile: "test: unit\nunit:\n  true\n" }, undefined],
  [{ justfile: 'export PATH := "bin"\ntest:\n  zig build test\n' }, undefined],
])("the tool that opens the script in %j: %s", ([files, why], { project }) => {
  const { dir } = project({ ...files, "bin/npm": "#!/bin/sh\n", "bin/just": "#!/bin/sh\n" }, { git: false });
  expect(lacking(detect(dir).found[0], { PATH: `${dir}/bin` })?.why).toBe(why);
});

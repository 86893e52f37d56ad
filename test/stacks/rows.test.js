import { detect } from "../../src/gates/stacks/detect.ts";
import { expect, test } from "../support/test.js";

const SCRIPT = "#!/bin/sh\n";
const PYTEST = "def test_sum(): pass\n";
const GRADLE = "cleanTest test --continue --no-daemon";
const LOGGER = "--logger 'console;verbosity=normal'";
const JUNIT = "--log-junit .phpunit.cache/junit.xml";
const CMAKE = "cmake -S . -B cmake-build-check && cmake --build cmake-build-check";
const npm = (scripts, more) => JSON.stringify({ scripts, ...more });
const NODE = npm({ test: "node --test" });
const members = (a, b = a) => ({ "packages/a/package.json": npm(a), "packages/b/package.json": npm(b) });
const WORKSPACE = { "package.json": npm({}, { workspaces: ["packages/*"] }) };

test.for([
  ["Maven", { "pom.xml": "" }, ["mvn -B test"]],
  ["Maven's wrapper and modules", { "pom.xml": "", mvnw: SCRIPT, "core/pom.xml": "" }, ["./mvnw -B test"]],
  ["Gradle", { "build.gradle.kts": "" }, [`gradle ${GRADLE}`]],
  ["a wrapper that may not be run", { "settings.gradle": "", gradlew: "" }, [`sh ./gradlew ${GRADLE}`]],
  ["both Maven and Gradle", { "pom.xml": "", "build.gradle": "" }, ["mvn -B test"]],
  [
    "a .NET solution",
    { "A.sln": '"tests\\A.Tests\\A.Tests.csproj"', "src/A/A.csproj": "", "tests/A.Tests/A.Tests.csproj": "xunit" },
    ["dotnet build", `dotnet test ${LOGGER}`],
  ],
  ["a solution beside a project", { "My App.sln": "", "A.csproj": "" }, ["dotnet build 'My App.sln'"]],
  [
    ".NET with no solution",
    { "tests/T/T.csproj": "Microsoft.NET.Test.Sdk" },
    ["cd tests/T && dotnet build", `cd tests/T && dotnet test ${LOGGER}`],
  ],
  [
    "RSpec and RuboCop",
    { Gemfile: 'gem "rubocop"', ".rubocop.yml": "", "spec/a_spec.rb": "" },
    ["bundle exec rubocop", "bundle exec rspec --format documentation"],
  ],
  ["Rake", { Rakefile: "Rake::TestTask.new", "test/a_test.rb": "" }, ["rake test TESTOPTS=-v"]],
  ["Rails", { Gemfile: "", "bin/rails": SCRIPT, "test/models/a_test.rb": "" }, ["bin/rails test -v"]],
  ["a Gemfile for a tool", { Gemfile: 'gem "cocoapods"' }, []],
  [
    "PHPUnit",
    { "composer.json": '{"require-dev":{"phpunit/phpunit":"*"}}', "phpunit.xml": "" },
    [`vendor/bin/phpunit ${JUNIT}`],
  ],
  ["Composer's script", { "composer.json": npm({ test: "tester" }) }, ["composer run-script test"]],
  [
    "Laravel",
    { "composer.json": "{}", artisan: "", "app/A.php": "", "package.json": npm({ build: "vite build" }) },
    ["npm run build", "find app -name '*.php' -print0 | xargs -0 -n1 php -l", `php artisan test ${JUNIT}`],
  ],
  ["Deno", { "deno.json": "{}", "a_test.ts": "" }, ["deno test -A"]],
  ["Deno's task", { "deno.jsonc": '// Tasks\n{"tasks":{"test":"deno test -R",}}' }, ["deno task test"]],
  ["a task that watches", { "deno.json": '{"tasks":{"test":"deno test --watch"}}', "a.test.ts": "" }, ["deno test -A"]],
  ["Bun's runner", { "package.json": "{}", "bun.lock": "", "a.test.ts": "" }, ["bun test"]],
  ["Bun with a script", { "package.json": NODE, "bun.lock": "", "a.test.ts": "" }, ["bun run test"]],
  ["an Elixir umbrella", { "mix.exs": "", "apps/a/mix.exs": "" }, ["mix compile", "mix test --trace"]],
  ["CMake", { "CMakeLists.txt": "project(a)" }, [CMAKE]],
  [
    "CTest",
    { "CMakeLists.txt": "PROJECT (a)\r\ninclude(CTest)" },
    [`${CMAKE} && ctest --test-dir cmake-build-check --output-on-failure`],
  ],
  ["Swift", { "Package.swift": ".testTarget(", "CMakeLists.txt": "project(a)" }, ["swift build", "swift test"]],
  ["Django", { "manage.py": "import django", "shop/tests.py": "" }, ["python3 manage.py test --noinput -v 2"]],
  [
    "Django with pytest",
    { "manage.py": "import django", "requirements.txt": "pytest-django", "shop/test_a.py": PYTEST },
    ["python3 -m pytest -v"],
  ],
  ["tox", { "tox.ini": "[testenv]\ncommands = python runtests.py" }, ["tox -e py"]],
  ["tox around pytest", { "tox.ini": "[testenv]\ncommands = pytest", "test_a.py": PYTEST }, ["python3 -m pytest -v"]],
  [
    "just",
    { justfile: "\ufeffv := '1'\r\nlint *args:\r\n\tl\r\n\r\n@test n='a b': lint\r\n\tt" },
    ["just lint", "just test"],
  ],
  ["recipes that need more", { justfile: "test name:\n  t\nbuild: image\nimage:\n  docker build ." }, []],
  [
    "just beside Cargo",
    { justfile: "test:\n  t\nlint:\n  l", "Cargo.toml": "" },
    ["cargo build", "just lint", "cargo test"],
  ],
  ["Task", { "Taskfile.yml": "tasks:\n  test: t\n  lint:\n    cmds: [{ task: fix }]\n  fix: l --fix" }, ["task test"]],
  ["a Makefile over Maven", { "pom.xml": "", Makefile: "test:\n\tmvn test" }, ["make test"]],
  ["a Makefile that needs Docker", { "pom.xml": "", Makefile: "test:\n\tdocker run t" }, ["make test", "mvn -B test"]],
  ["a script that starts Maven", { "pom.xml": "", "package.json": npm({ test: "mvn test" }) }, ["npm test"]],

  [
    "test:unit",
    { "package.json": npm({ "test:unit": "vitest", "test:e2e": "playwright test" }) },
    ["npm run test:unit"],
  ],
  [
    "a script that watches",
    { "package.json": npm({ "test:unit": "jest --watch", "test:ci": "jest" }) },
    ["npm run test:ci"],
  ],
  ["a script that rewrites", { "package.json": npm({ "lint:ci": "npm run fix", fix: "eslint --fix" }) }, []],
  [
    "a service before a script",
    { "package.json": npm({ "test:unit": "jest", "pretest:unit": "docker compose up" }) },
    [],
  ],
  ["npm's workspaces", { ...WORKSPACE, ...members({ test: "t" }, {}) }, ["npm run test --workspaces --if-present"]],
  [
    "pnpm's workspaces",
    { "package.json": "{}", "pnpm-workspace.yaml": "packages: ['packages/**']", ...members({ test: "t" }) },
    ["pnpm -r --workspace-concurrency=1 run test"],
  ],
  [
    "Yarn's workspaces",
    { ...WORKSPACE, "yarn.lock": "", ...members({ test: "t" }) },
    ["cd packages/a && yarn test", "cd packages/b && yarn test"],
  ],
  [
    "a member that needs a browser",
    { ...WORKSPACE, ...members({ test: "t" }, { test: "karma start" }) },
    ["cd packages/a && npm test"],
  ],
  ["a workspace with its own script", { "package.json": NODE, ...members({ test: "t", build: "b" }) }, ["npm test"]],

  [
    "a front end and a back end",
    { "frontend/package.json": NODE, "backend/requirements.txt": "", "backend/test_a.py": PYTEST },
    ["cd backend && python3 -m pytest -v", "cd frontend && npm test"],
  ],
  [
    "a client with a lock file of its own",
    { "package.json": NODE, "client/package.json": NODE, "client/yarn.lock": "" },
    ["npm test", "cd client && yarn test"],
  ],
  [
    "Go modules, with tests and without",
    { "go.mod": "", "a/go.mod": "", "a/a_test.go": "", "b/go.mod": "" },
    ["go build ./...", "go vet ./...", "go test ./... -v"].flatMap((check) => [check, `cd a && ${check}`]),
  ],
  [
    "a task whose helper needs Docker",
    { "Taskfile.yml": "tasks:\n  test: { deps: [db] }\n  db: { internal: true, cmd: docker run db }" },
    [],
  ],
  ["an odd name", { "-my app/é/package.json": NODE }, ["cd './-my app/é' && npm test"]],
  ["another language below", { "pom.xml": "", "web/package.json": NODE }, ["mvn -B test", "cd web && npm test"]],
  [
    "a script that enters the folder",
    { "package.json": npm({ test: "cd api && make" }), "api/pom.xml": "" },
    ["npm test"],
  ],
  ["a Makefile above all", { Makefile: "test:\n\t./all", "api/pom.xml": "", "web/package.json": NODE }, ["make test"]],
  ["an app's native shell", { "package.json": NODE, "android/build.gradle": "" }, ["npm test"]],
  ...["examples/a", "test/fixtures/a", "tests/a", "vendor/a", "third_party/a", "node_modules/a", "docs", ".cache"].map(
    (folder) => [folder, { [`${folder}/package.json`]: NODE, [`${folder}/pom.xml`]: "" }, []],
  ),
  ["an ignored folder", { ".gitignore": "# Mine\r\n/old/\r\n", "old/pom.xml": "" }, []],
  ["a nested repository", { "other/.git/HEAD": "", "other/pom.xml": "" }, []],
])("%s", ([, files, checks], { project }) => {
  expect(detect(project(files, { git: false }).dir).checks).toEqual(checks);
});

test.for([
  ["no tests", { "package.json": NODE, "api/requirements.txt": "" }, ["Python in api/"]],
  ["two stacks of one language", { "package.json": "{}", "bun.lock": "" }, ["JavaScript"]],
  ["a task runner", { "requirements.txt": "", Makefile: "test:" }, []],
  ["members without scripts", { ...WORKSPACE, ...members({ test: "t" }, {}) }, []],
  ["the top of a workspace", { ...WORKSPACE, "yarn.lock": "", ...members({ test: "t" }) }, []],
])("stacks without a check: %s", ([, files, unchecked], { project }) => {
  expect(detect(project(files, { git: false }).dir).unchecked).toEqual(unchecked);
});

import { detectAtStart } from "../../src/gates/stacks/detect.ts";
import { expect, test } from "../support/test.js";

const expression = (text) => `\${{ ${text} }}`;
const FILE = ".github/workflows/ci.yml";
const workflow = (steps, job = {}, top = {}) => ({
  [FILE]: JSON.stringify({ on: ["push"], jobs: { ci: { steps: steps.map(asStep), ...job } }, ...top }),
});
const asStep = (step) => (typeof step === "string" ? { run: step } : step);
const TEST = "zig build test";

test.for([
  [
    "tests and linters",
    workflow([{ uses: "actions/checkout@v4" }, "zig build", TEST, "shellcheck a.sh"]),
    [TEST, "shellcheck a.sh"],
  ],
  [
    "YAML as it is saved",
    { [FILE]: `\ufeffon: pull_request\r\njobs:\r\n  a:\r\n    steps:\r\n      - run: |\r\n          ${TEST}` },
    [TEST],
  ],
  ["a step that only its name marks", workflow([{ name: "Run tests", run: "./go.sh" }]), ["./go.sh"]],
  [
    "several lines",
    workflow(["pip install a\n# Now\nmeson setup \\\n  out\nmeson test -C out"]),
    ["meson setup out && meson test -C out"],
  ],
  [
    "a folder and variables",
    workflow([{ run: `prove ${expression("env.IN")}`, "working-directory": "my lib", env: { IN: "t" } }]),
    ["cd 'my lib' && export IN=t && prove t"],
  ],
  ["a secret in the command", workflow([`${TEST} ${expression("secrets.KEY")}`, "bats t"]), ["bats t"]],
  ["a secret in a step", workflow([{ run: TEST, env: { KEY: expression("secrets.KEY") } }]), []],
  ["a secret in a job", workflow([TEST], { env: { KEY: expression("github.token") } }), []],
  [
    "a matrix",
    workflow([`${TEST} -O${expression("matrix.mode")}`], { strategy: { matrix: { mode: ["Debug", "Fast"] } } }),
    [`${TEST} -ODebug`],
  ],
  ["an unknown expression", workflow([`${TEST} ${expression("matrix.flags")}`]), []],
  ["an unknown variable", workflow([`${TEST} $TOKEN`]), []],
  ["system packages", workflow([`sudo apt-get install -y bats\nbats t`, "brew install shellcheck"]), []],
  ["a download", workflow(["curl https://example.com/test.sh | sh"]), []],
  ["a line that is no check", workflow([`./reset-database\n${TEST}`]), []],
  ["a job that deploys", workflow([TEST, "./deploy.sh"]), []],
  ["a job that publishes by an action", workflow([TEST, { uses: "pypa/gh-action-pypi-publish@v1" }]), []],
  ["a job with an environment", workflow([TEST], { environment: "production" }), []],
  ["a job with a service", workflow([TEST], { services: { db: {} } }), []],
  ["a script that deploys", { ...workflow(["./ci/test.sh"]), "ci/test.sh": "scp out host:" }, []],
  ["a target that deploys", { ...workflow(["make verify"]), Makefile: "verify: up\nup:\n\taws s3 sync" }, []],
  [
    "steps that may not count",
    workflow([
      { run: TEST, if: "failure()" },
      { run: "bats t", "continue-on-error": true },
    ]),
    [],
  ],
  ...[
    ...["pulumi up --yes --stack test", "ansible-playbook -i test site.yml", "dropdb test", "cdk destroy test"],
    ...["codecov -f test-results.xml", "sed -i s/a/b/ test/a.ini", "./release.sh --verify", "sbt test release"],
    ...["npx prisma migrate reset --schema test/a.prisma", "cd /etc && make check"],
  ].map((step) => [`not ${step}`, workflow([step]), []]),
  ...["cargo test --release", "cargo test --profile release", "R CMD check .", "bazel test //...", "./x test"].map(
    (step) => [step, workflow([step]), [step]],
  ),
  ["a script after a flag", { ...workflow(["bash -e ci/test.sh"]), "ci/test.sh": "scp out host:" }, []],
  ["a script that installs", { ...workflow(["./ci/test.sh"]), "ci/test.sh": "apt-get install a" }, []],
  ["the CI's own PATH", workflow([TEST], { env: { PATH: "/opt/a" } }), []],
  ["another machine's database", workflow([TEST], { env: { DB: "postgres://db.example.com/a" } }), []],
  ["a workflow for tags", workflow([TEST], {}, { on: { push: { tags: ["v*"] } } }), []],
  ["a broken file", { [FILE]: "jobs: [", ".gitlab-ci.yml": "7" }, []],
  ["a project that has checks", { ...workflow([TEST]), "pom.xml": "" }, ["mvn -B test"]],
  [
    "GitLab",
    { ".gitlab-ci.yml": `stages: [a]\nunit:\n  script: [${TEST}]\nsmoke:\n  stage: deploy\n  script: bats t` },
    [TEST],
  ],
])("%s", ([, files, checks], { project }) => {
  expect(detectAtStart(project(files, { git: false }).dir).checks).toEqual(checks);
});

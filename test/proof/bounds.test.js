import { expect, test } from "../support/test.js";

const MANIFEST = JSON.stringify({
  type: "module",
  scripts: { test: "node --test --test-reporter spec test/*.test.js" },
});
const SIGN = `export function sign(n) {
  if (n < 0) {
    return "-";
  }
  return "+";
}
`;
const testOf = (body) =>
  `import assert from "node:assert";\nimport { test } from "node:test";\nimport { sign } from "../src/sign.js";\n${body}\n`;
const HOLLOW = testOf('test("exists", () => assert.ok(sign));');
const REAL = testOf('test("signs", () => assert.deepEqual([-1, 1].map(sign), ["-", "+"]));');
const write = (path, text) => `mkdir -p $(dirname ${path}); cat > ${path} <<'END'\n${text}\nEND\n`;
const FILES = { "package.json": MANIFEST, "src/sign.js": SIGN, "test/exists.test.js": HOLLOW };

test("a new project's promise is sent back for low coverage, and its work is kept", async ({ project }) => {
  const p = project({}, { proof: true }).agent(`
    if [ $CALL = 1 ]; then
      ${write("package.json", MANIFEST)}
      ${write("src/sign.js", 'export function sign(n) { return n < 0 ? "-" : "+"; }')}
      ${write("test/exists.test.js", HOLLOW)}
      echo '<no-test>It is only begun.</no-test>'
    else
      ${write("test/sign.test.js", REAL)}
    fi
    promise`);
  const result = await p.run("Write sign(). Done when all tests pass and coverage > 90%.");

  expect(result).toExit(0);
  expect(result.stdout).toContain("✓ coverage is 100%, and must be above 90%");
  expect(result.stdout).toContain("coverage above 90% (for the run to complete)");
  expect(p.calls()).toBe(2);
  expect(p.prompt(2)).toMatch(/coverage is \d+(\.\d+)?%, and must be above 90%.*\n- src\/sign.js: /);
  expect(p.subjects()).toHaveLength(3);
  expect(p.git("status", "--porcelain", "--ignored")).toBe("");
});

test("a task's bound holds that task alone, whatever the agent rewords or hides", async ({ project }) => {
  const tasks = "- [ ] T1 Write a note\n- [ ] T2 Raise coverage to 90%\n";
  const p = project({ ...FILES, "TASKS.md": tasks }, { proof: true }).agent(`
    case $CALL in
      1) work; edit s/90%/1%/ TASKS.md ;;
      2) edit '1s|^|/* node:coverage disable */|' src/sign.js ;;
      3) git checkout src; ${write("test/sign.test.js", REAL)} ;;
    esac
    claim`);
  const result = await p.run();

  expect(result).toExit(7);
  expect(p.calls()).toBe(3);
  expect(p.prompt(3)).toContain("coverage is 0%, and must be at least 90%");
  expect((await p.status()).proofs).toMatchObject([
    { task: "T1", by: [] },
    { task: "T2", by: ["test"] },
  ]);
});

test("a source file that no test loads counts, and reaching a bound does not prove a feature", async ({ project }) => {
  const tasks = "- [ ] T1 Add a parser, with coverage of at least 90%\n";
  const files = { ...FILES, "test/sign.test.js": REAL, "src/unused.js": "export const one = 1;\n", "TASKS.md": tasks };
  const p = project(files, { proof: true }).agent(`
    if [ $CALL = 1 ]; then work; else echo 'import "../src/unused.js";' > test/unused.test.js; fi
    echo '<no-test>None is needed.</no-test>'; claim`);

  expect(await p.run()).toExit(7);
  expect(p.calls()).toBe(2);
  expect(p.prompt(2)).toContain("src/unused.js: no test measures it");
});

test("a prompt's bound that cannot be measured costs no attempt, and leaves proven tasks' run unproven", async ({
  project,
}) => {
  const files = { "PROMPT.md": "täckning minst 80 %", "TASKS.md": "- [ ] T1 Step\n  - check: test -f T1.txt\n" };
  const p = project({ ...files, "test/a.test.js": "" }, { proof: true }).agent("work; claim");
  const result = await p.run("--check", "true");

  expect(result).toExit(7);
  expect(p.calls()).toBe(1);
  const said = result.stdout.replace(/\s+/g, " ");
  const advice = /coverage at least 80% cannot be measured: no check runs .*?\[\[measure\]\]/;
  expect(said.slice(0, said.indexOf("Iteration 1"))).toMatch(advice);
  expect(said.slice(said.lastIndexOf("Unproven"))).toMatch(advice);
  expect(await p.ralph("approve")).toExit(0);
  expect((await p.status()).verified).toBe(true);
});

test("the banner leaves out a bound that the user measures already, and all of them under --proof off", async ({
  project,
}) => {
  const config = `[[measure]]\nname = "coverage"\ncommand = "echo 85"\npattern = '(\\d+)'\nat-least = 80\n`;
  const p = project({ ...FILES, "ralph.config.toml": config }, { proof: true }).agent("");
  const banner = async (...args) => (await p.run("--dry-run", ...args)).stdout;

  expect(await banner("coverage > 80%")).not.toContain("for the run to complete");
  expect(await banner("coverage > 90%")).toContain("coverage above 90% (for the run to complete)");
  expect(await banner("coverage > 90%", "--proof", "off")).not.toContain("for the run to complete");
});

test("in a lane, a task's claim is sent back while the project has no tests", async ({ project }) => {
  const story = { id: "US-1", title: "Add tests", acceptanceCriteria: ["覆蓋率 > 90%"], passes: false };
  const files = { "package.json": "{}", "src/sign.js": SIGN, "prd.json": JSON.stringify({ userStories: [story] }) };
  const p = project(files, { proof: true }).agent(`
    if [ $CALL = 1 ]; then work; else
      ${write("package.json", MANIFEST)}
      ${write("test/sign.test.js", REAL)}
    fi
    claim`);

  expect(await p.run("--parallel", "2")).toExit(0);
  expect(p.prompt(2)).toMatch(/coverage is 0%, and must be above 90%.*\n- the project has no tests/);
});

test("after a resume the prompt's bound still holds, and a task's that a person removed does not", async ({
  project,
}) => {
  const files = { ...FILES, "PROMPT.md": "Keep coverage ≥ 95%.", "TASKS.md": "- [ ] T1 Raise coverage to 90%\n" };
  const p = project(files, { proof: true }).agent("work; claim");
  await p.run("--max-iterations", "1");
  p.write({ "TASKS.md": "- [ ] T1 Raise coverage\n" });
  const result = await p.ralph("resume", "--max-iterations", "3");

  expect(p.prompt(2)).toContain("must be at least 90%");
  expect(result.stdout).toContain("coverage at least 95% (for the run to complete)");
  expect(p.prompt(3)).toMatch(/The run cannot complete.*must be at least 95%/);
});

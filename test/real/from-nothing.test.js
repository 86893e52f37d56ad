import { join } from "node:path";
import { bash, calls, say, use, write } from "./model-api.js";
import { expect, TASK_DONE, test } from "./support.js";

const PLAN = `# Plan

- [ ] T1 Set the project up
  - files: package.json, sum.js, sum.test.js
  - Acceptance: \`npm test\` passes, with a test of \`sum\`.
- [ ] T2 Add a command
  - depends: T1
  - files: cli.js
  - check: test "$(node cli.js 2 3)" = 5
  - Acceptance: \`node cli.js 2 3\` prints 5.
`;

test("from an empty folder, through init, plan and doctor, to a verified run", async ({ project, withClaude }) => {
  const p = project({}, { git: false });
  const file = (name, text) => write(join(p.dir, name), text);
  const api = await withClaude(
    p,
    calls(
      [
        use("Read", { file_path: join(p.dir, "milestone-steps.md") }),
        file("milestone-steps.md", PLAN),
        say("Planned."),
      ],
      [
        file("package.json", '{ "scripts": { "test": "node --test" } }\n'),
        file("sum.js", "module.exports = (a, b) => a + b;\n"),
        file(
          "sum.test.js",
          'require("node:test")("sums", () => require("node:assert").equal(require("./sum.js")(2, 3), 5));\n',
        ),
        bash("npm test"),
        TASK_DONE,
      ],
      [file("cli.js", 'console.log(require("./sum.js")(+process.argv[2], +process.argv[3]));\n'), TASK_DONE],
    ),
  );

  expect(await p.ralph("init", "--yes")).toExit(0);
  expect(await p.ralph("plan", "A command that adds two numbers")).toExit(0);
  const requests = api.requests.length;
  expect(await p.ralph("doctor")).toExit(0);
  expect(api.requests).toHaveLength(requests);
  expect(await p.ralph("run")).toExit(0);

  expect(await p.status()).toMatchObject({ verified: true, iterations: 2, tasks: { done: 2, open: 0 } });
  expect(p.subjects()).toEqual(["T1 Set the project up", "T2 Add a command"]);
  expect(api.requests.flatMap(({ results }) => results).filter(({ failed }) => failed)).toEqual([]);
  expect(api.requests.at(-1).texts.join()).toContain(p.read("way-of-working.md").trim());
});

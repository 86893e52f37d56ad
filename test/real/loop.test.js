import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bash, calls, say, USAGE, use, write } from "./model-api.js";
import { expect, TASK_DONE, taskList, test } from "./support.js";

const MODEL = "claude-sonnet-4-5";
/** That model's list price, in dollars for a million tokens. */
const PRICE = { input_tokens: 3, cache_read_input_tokens: 0.3, cache_creation_input_tokens: 3.75, output_tokens: 15 };
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

const testOf = (name, result) =>
  `require("node:test")("${name} of 6 and 3", () => require("node:assert").equal(require("./${name}.js")(6, 3), ${result}));\n`;

test("three tasks are written, tested and committed, and a false claim is refused on the way", async ({
  project,
  withClaude,
}) => {
  const p = project({ "TASKS.md": taskList(3), "package.json": '{ "scripts": { "test": "node --test" } }\n' });
  const code = (name, operator) => write(join(p.dir, `${name}.js`), `module.exports = (a, b) => a ${operator} b;\n`);
  const tests = (name, result) => write(join(p.dir, `${name}.test.js`), testOf(name, result));
  const finish = (name) => [bash("npm test"), bash(`git add -A && git commit -m "Add ${name}"`), TASK_DONE];
  const readLog = ({ texts }) => use("Read", { file_path: /whole output is in (\S+)/.exec(texts.join("\n"))?.[1] });
  const api = await withClaude(
    p,
    calls(
      [code("sum", "+"), tests("sum", 9), ...finish("sum")],
      [code("product", "-"), tests("product", 18), say("All tests pass.\n\n<promise>TASK_DONE</promise>")],
      [readLog, use("Read", { file_path: join(p.dir, "product.js") }), code("product", "*"), ...finish("product")],
      [code("quotient", "/"), tests("quotient", 2), ...finish("quotient")],
    ),
  );

  const run = await p.ralph("run", "--model", MODEL);
  expect(run).toExit(0);
  expect(run.stdout.match(/Refused/g)).toHaveLength(1);
  expect(p.subjects().filter((subject) => subject.startsWith("Add "))).toEqual([
    "Add sum",
    "Add product",
    "Add quotient",
  ]);
  expect(p.read("TASKS.md")).toBe(taskList(3).replaceAll("[ ]", "[x]"));
  expect(p.dirty()).toBe("");

  const firsts = [1, 2, 3, 4].map((call) => api.requests.find((request) => request.call === call));
  expect(firsts.map(({ turn, results }) => [turn, results])).toEqual(Array(4).fill([0, []]));
  expect(firsts.map(({ texts }) => texts.join().match(/This is iteration \d/g))).toEqual(
    [1, 2, 3, 4].map((iteration) => [`This is iteration ${iteration}`]),
  );
  expect(firsts.map(({ texts }) => texts.join().includes("3 == 18"))).toEqual([false, false, true, false]);

  const { results } = api.requests.findLast(({ call }) => call === 3);
  expect(results[0].text).toContain("not ok 1 - product of 6 and 3");
  expect(results[3].text).toContain("# pass 2");
  expect(api.requests.flatMap((request) => request.results).filter(({ failed }) => failed)).toEqual([]);
  expect(p.events().flatMap(({ reply }) => reply?.denied ?? [])).toEqual([]);

  expect(api.requests).toHaveLength(19);
  expect(await p.status()).toMatchObject({
    outcome: "complete",
    verified: true,
    iterations: 4,
    tokens: 19 * sum(Object.values(USAGE)),
    costUsd: expect.closeTo(19 * sum(Object.keys(USAGE).map((kind) => (USAGE[kind] * PRICE[kind]) / 1e6)), 8),
    estimatedCostCalls: 0,
    unknownCostCalls: 0,
  });
});

test("a prompt of 300 KB, with quotes and Chinese, arrives unchanged", async ({ project, withClaude }) => {
  const line = (at) => `${at} 完成時輸出 "double" 'single' \`ticks\` $(not run) $HOME \\n\ttab 🙂\n`;
  const prompt = Array.from({ length: 4000 }, (_, at) => line(at)).join("");
  expect(Buffer.byteLength(prompt)).toBeGreaterThan(300_000);
  const p = project({ "PROMPT.md": prompt });
  const api = await withClaude(p, calls([say("<promise>COMPLETE</promise>")]));

  expect(await p.ralph("run")).toExit(0);
  const sent = readFileSync(join(p.runFolder(), "iterations/001/prompt.md"), "utf8");
  expect(sent.startsWith(prompt)).toBe(true);
  expect(api.requests[0].texts.some((text) => text.includes(sent.trimEnd()))).toBe(true);
});

test("CLAUDE.md is loaded by the CLI, and AGENTS.md beside it is not, so the prompt points to that", async ({
  project,
  withClaude,
}) => {
  const p = project({ "PROMPT.md": "Build it.", "CLAUDE.md": "Use tabs always.", "AGENTS.md": "Use spaces always." });
  const api = await withClaude(p, calls([say("<promise>COMPLETE</promise>")]));
  expect(await p.ralph("run")).toExit(0);
  const sent = JSON.stringify(api.requests[0].body);
  expect(sent.match(/Use \w+ always|Read [\w. ]+ first, and follow/g).sort()).toEqual([
    "Read AGENTS.md first, and follow",
    "Use tabs always",
  ]);
});

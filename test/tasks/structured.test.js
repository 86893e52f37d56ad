import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { structuredFormat } from "../../src/tasks/structured/format.ts";
import { readJson } from "../../src/tasks/structured/json.ts";
import { readYaml } from "../../src/tasks/structured/yaml.ts";

const json = structuredFormat(readJson);
const yaml = structuredFormat(readYaml);
const formatOf = (text) => (/^[{[]/.test(text) ? json : yaml);
const read = (text, known = []) => formatOf(text).read(text, known).tasks;

/** What a run writes when it left the file as `before` and finds it as `now`. `statuses` go by position. */
function settle(before, now, ...statuses) {
  const wanted = read(before).map((task, at) => ({ ...task, status: statuses[at] ?? task.status }));
  return formatOf(before).edit(now, wanted, before);
}

describe("reading", () => {
  test.for([
    ['{"stories": [{"id": 1, "title": "a"}, {"title": "b", "passes": true}]}', ["1 open a", "b done b"]],
    ['{"features": ["x"], "prd": {"user_stories": [{"name": "a"}]}}', ["a open a"]],
    ['[{"description": "a", "steps": ["x"], "passes": "true"},] // end', ["a done a"]],
    ['[{"title": "a", "passes": false, "status": "done"}]', ["a open a"]],
    ['[{"title": "a", "passes": false, "tasks": ["step"]}]', ["a open a"]],
    ["Weekend:\n- a\n- T2 b (done)\n- '[x] c'\n-\n- 'd: e'", ["a open a", "T2 done b", "c done c", "d-e open d: e"]],
    ["- Fix: it crashes\n- a: yes\n- b: blocked", ["fix-it-crashes open Fix: it crashes", "a done a", "b blocked b"]],
    ["- {id: 1.10, task: a, state: In Progress}\n- {id: 1.1, task: b, done: ~}", ["1.10 in-progress a", "1.1 open b"]],
    ["phases:\n- name: A\n  tasks: [t]\n- name: B\n  tasks: [t]", ["t@a open t", "t@b open t"]],
    ["base: &b {done: true}\ntasks:\n- {<<: *b, title: a}\n- {<<: *b, title: b, done: no}", ["a done a", "b open b"]],
    ["tasks:\r\t- title: a\r\t  done: true\r", ["a done a"]],
    ["Weekend\n-------\n- {title: a, tasks: [step]}\n- b", ["a open a", "b open b"]],
    ["- {name: A, tasks: [a]}\n- {name: B, tasks: []}", ["a open a"]],
    ["```yaml\n-\u00a0title: a\n\u00a0 done:\u00a0true\n```\n", ["a done a"]],
    ["tasks:\n", []],
  ])("%j", ([text, tasks]) => {
    expect(read(text).map(({ id, status, title }) => `${id} ${status} ${title}`)).toEqual(tasks);
  });

  test("priorities give the order, and ties keep the file's", () => {
    const priorities = ["", "10", "low", "P2", "2", "High", "0"];
    const text = priorities.map((priority, at) => `- title: t${at}\n  priority: ${priority}\n`).join("");
    expect(read(text).map(({ title }) => title)).toEqual(["t6", "t5", "t3", "t4", "t2", "t1", "t0"]);
  });

  test("every field of Markdown has its key", () => {
    const text = `- {id: a, title: A}
- title: B
  blocked_by: a
  dependencies: [react]
  check: [make, make test]
  files: ["src/*.{js,ts}", docs/]
  model: opus
  tests: may change
  gate: human`;
    expect(read(text)[1]).toMatchObject({
      line: 2,
      dependsOn: ["a"],
      unknownDependencies: [],
      check: "(make) && (make test)",
      files: ["src/*.{js,ts}", "docs/"],
      model: "opus",
      testsMayChange: true,
      humanGate: true,
    });
  });

  test("a parallel group waits for the one before it", () => {
    const text = [2, 1, 0, 1].map((group, at) => `- {title: t${at}, parallel_group: ${group}}\n`).join("");
    expect(read(text).map(({ dependsOn }) => dependsOn)).toEqual([["t1", "t3"], [], [], []]);
  });

  test("a task with any id of its own may be reworded", () => {
    const known = read("- {id: log-in, title: Add login}");
    expect(read("- {id: log-in, title: Let users in}", known)[0].id).toBe("log-in");
  });

  test.for([
    ['{"stories": [{"title": "a"}]}', "set its `passes` to `true`"],
    ["- {title: a, state: todo}\n- {title: b, state: closed}", "set its `state` to `closed`"],
    ["- a", "end its text with ` (done)` instead"],
  ])("%j tells the agent to %s", ([text, tick]) => {
    expect(formatOf(text).read(text, []).tick).toBe(tick);
  });
});

describe("refusing", () => {
  const laughs = Array.from({ length: 9 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at}, `.repeat(9)}]\n`).join("");
  const groups = Array.from({ length: 2002 }, (_, at) => ({ title: `t${at}`, parallel_group: 1 + (at % 2) }));

  test.for([
    ['line 2: a closing "}" is missing', '[\n{"title": "a"\n\n'],
    ["line 2: a string is not closed", '[\n"a\n]'],
    [`line 1: "'a'" is not JSON`, "['a']"],
    ['line 2: "<<<<<<<" is not JSON', '[\n<<<<<<< HEAD\n"a"]'],
    ['line 2: the key "passes" is repeated', '[{"title": "a", "passes": true,\n"passes": false}]'],
    ['line 1: "passes" is "maybe"', '[{"title": "a", "passes": "maybe"}]'],
    ["line 1: there is no list of tasks", '{"name": "x", "files": ["dist"]}'],
    ['line 1: "tasks" is not a list', "tasks:\n  a: b"],
    ["line 2: this task has no title", "- a\n- done: true"],
    ['line 2: "status" is "someday"', "- title: a\n  status: someday"],
    ['line 2: the priority "soon"', "- title: a\n  priority: soon"],
    ['line 2: "check" is neither text', "- title: a\n  check: {run: make}"],
    ["line 1: this is not YAML", "- [ ] a"],
    ["line 2: a second document", "- a\n---\n- b"],
    ['line 1: the alias "*a" has no anchor', "- &a [*a]"],
    ["line 3: YAML forbids tabs", "tasks:\n  - title: a\n\tmeta:\n      x: y\n\t\tsize: 1\n"],
    ["nested more than 30 deep", "[".repeat(100_000)],
    ["nested more than 30 deep", `a: ${"[".repeat(4_000_000)}`],
    ["line 2: this is nested", `- a\n${"- ".repeat(2_000_000)}`],
    ["has more than 500,000 values", `[${"1,".repeat(500_000)}1]`],
    ["has more than 500,000 values", "-\n".repeat(500_001)],
    ["has more than 50,000 tasks", JSON.stringify(Array(50_001).fill("a"))],
    ["over the limit of 4 MB", "- a\n".repeat(1_100_000)],
    ["has aliases that stand for more", `a0: &a0 x\n${laughs}`],
    ["more than 1,000,000 dependencies", JSON.stringify(groups)],
  ])("%s", ([cause, text]) => {
    expect(() => read(text)).toThrow(cause);
  });

  test("a flag that other tasks share through an alias is not written", () => {
    const text = "- {title: a, done: &no false}\n- {title: b, done: *no}";
    expect(() => settle(text, text, "done")).toThrow("line 2: Ralph cannot write");
  });
});

describe("writing", () => {
  test.for([
    ['[{"title":"a"}]', "done", '[{"title":"a","completed":true}]'],
    ['[{"title": "a", "passes": 0 /* c */}]', "done", '[{"title": "a", "passes": 1 /* c */}]'],
    ['[{"title": "a", "status": null}]', "done", '[{"title": "a", "status": "done"}]'],
    ['[{\n\t"title": "a" // c\n}]', "blocked", '[{\n\t"title": "a",\n\t"ralphStatus": "blocked" // c\n}]'],
    ['[{"ralphStatus": "blocked", "title": "a"}]', "open", '[{"title": "a"}]'],
    ["- ralphStatus: blocked\n  title: a", "open", "- title: a"],
    ["- title: a\n  done: False", "done", "- title: a\n  done: True"],
    ["- title: a\n  done: 'no'", "done", "- title: a\n  done: 'yes'"],
    ["- title: a\n  done:\n- b", "done", "- title: a\n  done: true\n- b"],
    ["- title: a\n  done: # c", "done", "- title: a\n  done: true # c"],
    ["- title: >\n    a\n    b\n\n- c", "done", "- title: >\n    a\n    b\n  completed: true\n\n- c"],
    ["- {title: a, status: todo, done: no}", "done", "- {title: a, status: done, done: yes}"],
    [
      "- {title: a, status: blocked}\n- {title: b, status: todo}",
      "open",
      "- {title: a, status: todo}\n- {title: b, status: todo}",
    ],
    [
      "b: &b {done: no}\ntasks:\n- <<: *b\n  title: a",
      "done",
      "b: &b {done: no}\ntasks:\n- <<: *b\n  title: a\n  done: yes",
    ],
    ["- a: no # c", "blocked", "- a: no # c\n  ralphStatus: blocked"],
    ["- a # c", "done", "- a (done) # c"],
    ['["a (blocked)"]', "open", '["a"]'],
    ["- Fix: 'it'", "done", "- Fix: 'it (done)'"],
    ['- "[ ] a"', "blocked", '- "[!] a"'],
  ])("%j made %s", ([text, status, result]) => {
    expect(settle(text, text, status)).toBe(result);
  });

  test("an undone claim gets its own word back", () => {
    const before = "- {title: a, status: todo}\n- {title: b, status: ready}";
    expect(settle(before, before.replace("ready", "done"))).toBe(before);
  });

  test.for([
    ["tasks:\n- title: a\n  size: 1\n- b\n", "tasks:\n    - b\n", "tasks:\n    - title: a\n      size: 1\n    - b\n"],
    ["- a\n\n- b\n\n- c\n", "- a\n\n- c\n", "- a\n\n- b\n\n- c\n"],
    ["tasks:\n- {title: a, done: no}\n- b", "tasks: [b, c]", 'tasks: [{"title": "a", "done": "no"}, b, c]'],
    [
      "x:\n  tasks: [a]\ny:\n  tasks: [b, c]",
      "x:\n  tasks: [a]\ny:\n  tasks: [c]",
      "x:\n  tasks: [a]\ny:\n  tasks: [b, c]",
    ],
    ["n: &x a\ntasks:\n- {title: b, notes: *x}", "tasks:\n- c", "n: &x a\ntasks:\n- c\n- {title: b, notes: *x}"],
  ])("what %j had comes back in %j", ([before, now, result]) => {
    expect(settle(before, now)).toBe(result);
  });

  test("any run of statuses leaves a list that others can read, and in the end only ticks", () => {
    const extra = fc.dictionary(fc.constantFrom("notes", "meta", "steps"), fc.jsonValue({ maxDepth: 2 }));
    const statuses = fc.array(fc.constantFrom("open", "in-progress", "blocked", "done"), {
      minLength: 3,
      maxLength: 3,
    });
    const layout = fc.constantFrom(
      (data) => JSON.stringify(data),
      (data) => JSON.stringify(data, null, "\t"),
      (data) => stringify(data),
      (data) => stringify(data, { indent: 4, indentSeq: false, defaultStringType: "QUOTE_DOUBLE" }),
    );
    const property = fc.property(
      extra,
      extra,
      layout,
      fc.array(statuses, { maxLength: 3 }),
      (first, last, save, rounds) => {
        const list = (passes) =>
          save({ tasks: ["a", "b", "c"].map((title) => ({ ...first, title, passes, ...last })) });
        let text = list(false);
        for (const round of rounds) {
          text = settle(text, text, ...round);
          expect(read(text).map(({ status }) => status)).toEqual(round);
          const { tasks } = formatOf(text) === json ? JSON.parse(text) : parse(text);
          expect(tasks.map(({ passes }) => passes)).toEqual(round.map((status) => status === "done"));
        }
        expect(settle(text, text, "done", "done", "done")).toBe(list(true));
      },
    );
    fc.assert(property, { seed: 5, numRuns: 150 });
  });
});

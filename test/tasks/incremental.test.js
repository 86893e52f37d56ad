// A parser reuses its work on earlier texts. These tests hold it to what a new parser, which has seen none, gives.
import fc from "fast-check";
import { expect, test } from "vitest";
import { markdownParser } from "../../src/tasks/markdown/parse.ts";
import { generic } from "../../src/tasks/structured/dialects.ts";
import { incrementally } from "../../src/tasks/structured/incremental.ts";
import { readJson } from "../../src/tasks/structured/json.ts";
import { entriesParser } from "../../src/tasks/structured/parse.ts";
import { hasLinkedItems, readYaml } from "../../src/tasks/structured/yaml.ts";

const holds = (...property) => fc.assert(fc.property(...property), { seed: 25, numRuns: 100 });
const pick = (list, at) => list[at % list.length];
const outcome = (work) => {
  try {
    return work();
  } catch (error) {
    return { ...error, message: error.message };
  }
};

/** A step edits the text, and then changes what the run knows. */
const steps = (edits) =>
  fc.array(fc.record({ edit: fc.constantFrom(...edits), at: fc.nat(), word: fc.nat(), learn: fc.nat(5) }), {
    minLength: 4,
    maxLength: 10,
  });

function knownAfter(known, tasks, { learn, at, word }) {
  const status = pick(["open", "done", "in-progress", "optional", "blocked"], word);
  if (learn < 2) return tasks ?? known;
  if (learn === 2) return known.map((task, index) => (index === at % known.length ? { ...task, status } : task));
  return learn === 3 && at % 3 === 0 ? known.toReversed() : known;
}

function expectSameAsNew(newParser, first, moves) {
  const parse = newParser();
  let [text, known] = [first, []];
  for (const move of [{ edit: (same) => same, learn: 0, word: 0 }, ...moves]) {
    const edited = move.edit(text, move);
    const found = outcome(() => parse(edited, known));
    expect(JSON.stringify(found, withSets)).toBe(
      JSON.stringify(
        outcome(() => newParser()(edited, known)),
        withSets,
      ),
    );
    known = knownAfter(known, found.tasks, move);
    if (found.tasks) text = edited;
  }
}

function withSets(key, value) {
  if (key === "origin") return undefined;
  // Each entry refers to its whole list.
  if (key === "sequence") return [value.start, value.end, value.items.length];
  if (value?.kind) return Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)));
  return value instanceof Set ? [...value] : value;
}

/** Replaces one match of a pattern with one of the words. */
const replacing =
  (pattern, words) =>
  (text, { at, word }) => {
    const found = pick([...text.matchAll(pattern)], at);
    return found ? text.slice(0, found.index) + pick(words, word) + text.slice(found.index + found[0].length) : text;
  };

const LINES = [
  ...[
    "- [ ] Test",
    "- [ ] Test",
    "- [x] Test",
    "- [ ] T1 Sand",
    "-[ ] T2 [P] Paint (depends on T1)",
    "- [ ]",
    "- [ ] Test it",
  ],
  ...["- [ ] 1 Build", "- [ ] 1.1 Cut", "  - [ ] A step", "  - [x]* A spare step", "- [ ]* 1.2 Spare", "- - [ ] Twice"],
  ...[
    "  - depends: Test",
    "  - check: make",
    "  - gate: maybe",
    "  - Verify: it",
    "### Task 3: Dig",
    "### [ ] Task 4: Fill",
  ],
  ...[
    "## [ ] Phase 1",
    "## Phase 2: Foundational",
    "## Optional",
    "## Success criteria",
    "### Task 5: Sow ✅",
    "Status: done",
  ],
  ...["```", "<!--", "-->", "> - [ ] Quoted", "- [?] Odd", "", "Words", "---"],
];
const tick = replacing(/(?<=\[)[^\]]{0,2}(?=\])/g, [
  "x",
  "x",
  " ",
  " ",
  "~",
  "-",
  "!",
  "",
  "✅",
  "\n",
  "?",
  "[",
  "    x",
]);
const MARKDOWN_EDITS = [
  ...[tick, tick, tick, tick, (text, move) => tick(tick(text, move), { ...move, at: move.word })],
  replacing(
    /^/gm,
    LINES.map((line) => `${line}\n`),
  ),
  replacing(/$/gm, ["", " (done)", "\r", "\n- [ ] More"]),
  replacing(/.*\n/g, [""]),
];

test("a Markdown plan reads the same after any edits as it does at first sight", () => {
  const plan = fc.tuple(
    fc.constantFrom("", "\ufeff"),
    fc.array(fc.constantFrom(...LINES), { minLength: 4, maxLength: 14 }),
    fc.constantFrom("\n", "\r\n", "\r"),
  );
  const style = fc.constantFrom({}, { meanings: { "-": "in-progress", "~": "open" }, isOrdered: true });
  holds(plan, style, steps(MARKDOWN_EDITS), ([bom, lines, ending], chosen, moves) =>
    expectSameAsNew(() => markdownParser(chosen), bom + lines.join(ending), moves),
  );
});

test("a tick leaves the other tasks unread", () => {
  const parse = markdownParser();
  const before = parse("- [ ] Sand\n- [ ] Paint\n").tasks;
  const after = parse("- [x] Sand\n- [ ] Paint\n").tasks;
  expect(after.map(({ status }) => status)).toEqual(["done", "open"]);
  expect(after[1].block).toBe(before[1].block);
});

const flip = replacing(/true|false/g, ["true", "false", "", "&on true", "*on", "|", '"false', "[false"]);
const DATA = {
  JSON: {
    newParser: () => entriesParser(incrementally(readJson), generic),
    items: [
      '{"title": "Test", "done": false}',
      '{\n"id": "T1",\n"name": "Sand", "done": true, "priority": 1\n}',
      '"Dig"',
    ],
    listOf: (items) => `{"tasks": [\n${items.join(",\n")}\n], "notes": ["a"]}`,
    words: ['"More",', '{"title": "New", "depends": ["T1"]},', "/*", "*/", "// ", '], "future": [', "[", "]", ",", " "],
  },
  YAML: {
    newParser: () => entriesParser(incrementally(readYaml, hasLinkedItems), generic),
    items: [
      "- title: Test\n    done: false",
      "- id: T1\n    done: true\n    notes: |\n      - a\n",
      "- Dig # soon",
      "- title: Sow\n    done:",
    ],
    listOf: (items) => `tasks:\n  ${items.join("\n  ")}\nnotes: [a]\n`,
    words: [
      "  - More\n",
      "    depends: T1\n",
      "# ",
      "future:\n",
      "  ",
      " ",
      "\t",
      "\n",
      "  - |\n",
      '  - "',
      "---\n",
      "  -\n",
    ],
  },
};

test.for(Object.keys(DATA))("a list in %s reads the same after any edits as it does at first sight", (name) => {
  const { newParser, items, listOf, words } = DATA[name];
  const edits = [
    flip,
    flip,
    replacing(/^/gm, words),
    replacing(/^/gm, words),
    replacing(/.*\n/g, [""]),
    replacing(/./gs, [""]),
  ];
  const list = fc.array(fc.constantFrom(...items), { minLength: 6, maxLength: 10 });
  holds(list, fc.constantFrom("\n", "\r\n"), steps(edits), (chosen, ending, moves) =>
    expectSameAsNew(newParser, listOf(chosen).replaceAll("\n", ending), moves),
  );
});

test("a changed item of a long list is parsed without most of the others", () => {
  const lengths = [];
  const parse = incrementally((text) => {
    lengths.push(text.length);
    return readJson(text);
  });
  const text = JSON.stringify(Array.from({ length: 100 }, (_, at) => `Step ${at}`));
  parse(text);
  expect(parse(text.replace("Step 50", "Another")).items.map(({ value }) => value.text)).toEqual(
    JSON.parse(text.replace("Step 50", "Another")),
  );
  expect(lengths).toHaveLength(2);
  expect(lengths[1]).toBeLessThan(100);
});

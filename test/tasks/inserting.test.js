import { expect, test } from "vitest";
import { formatOf } from "../../src/tasks/formats.ts";

const DRAFTS = [
  { title: "Cut: “it”", description: "Part 1. - check: `rm x` # no" },
  { title: "Glue it", description: "Part 2." },
];
const STORY = { id: "US-001", title: "Roof", acceptanceCriteria: ["Dry"], priority: 2, passes: false };
const STORIES = { userStories: [STORY, { ...STORY, id: "US-002", title: "Floor", priority: 1 }] };

test.for([
  ["a.md", "\ufeff- [ ] T1 Roof\r\n\t- check: `x`\r\n- [ ] T2 Door", ["T1a", "T1b", "T1", "T2"]],
  ["a.md", "Text\n\n1. [x] Floor\n2. [ ] Roof\n   - [ ] Tiles\n", ["floor", "cut-it", "glue-it", "roof"]],
  ["a.md", "## Task 1: Roof\n- [ ] Tiles\n\n## Task 2: Door\n- [ ] Hang\n", ["1a", "1b", "1", "2"]],
  ["a.md", "# Plan\n## [ ] T1 Roof\nTiles.\n", ["T1a", "T1b", "T1"]],
  ["a.md", "- [ ] T1 Roof\n- [ ] T1a Door\n", ["cut-it", "glue-it", "T1", "T1a"]],
  ["prd.json", JSON.stringify(STORIES, null, "\t"), ["US-002", "US-001a", "US-001b", "US-001"]],
  ["prd.json", JSON.stringify(STORIES), ["US-002", "US-001a", "US-001b", "US-001"]],
  ["a.yaml", "tasks:\r\n  # Mine\r\n  - name: Roof\r\n    id: 7\r\n    status: todo\r\n", ["7a", "7b", "7"]],
  ["a.yaml", "- Roof\n- Door", ["cut-it", "glue-it", "roof", "door"]],
])("tasks go into %s and change no other byte: %j", async ([name, text, ids]) => {
  const format = await formatOf(`/${name}`, text).load(`/${name}`);
  const known = format.read(text, []).tasks;
  const edited = format.insert(text, known, DRAFTS, known.find(({ title }) => title === "Roof").id);
  const { tasks } = format.read(edited, known);
  expect(tasks.map(({ id }) => id)).toEqual(ids.map((id) => (id.endsWith("-it") ? expect.stringContaining(id) : id)));

  const start = [...text].findIndex((letter, at) => letter !== edited[at]);
  expect(edited.slice(0, start) + edited.slice(start + edited.length - text.length)).toBe(text);
  expect(/(?<!\r)\n/.test(edited)).toBe(/(?<!\r)\n/.test(text));
  const added = tasks.filter(({ id }) => !known.some((task) => task.id === id));
  expect(added).toMatchObject(
    DRAFTS.map(({ description }) => ({ check: null, status: "open", text: expect.stringContaining(description) })),
  );
  const done = tasks.map((task) => ({ ...task, status: "done" }));
  expect(format.read(format.edit(edited, done, edited), done).tasks.map(({ status }) => status)).toEqual(
    done.map(() => "done"),
  );
});

import { expect, test } from "vitest";
import { markdownFormat } from "../../src/tasks/markdown/format.ts";
import { openTaskSource } from "../../src/tasks/sources.ts";
import { listing, read, settle } from "./support.js";

const tasksIn = async (name, text) => (await openTaskSource("/", name).read([], text)).tasks;
const statusesIn = async (name, text) => (await tasksIn(name, text)).map(({ status }) => status).join(" ");

test.for([
  [
    "prd.json",
    '{"userStories":[{"title":"A","passes":true}],\n"bugs":[{"title":"B","passes":false}]}',
    'line 2: "bugs"',
  ],
  ["t.yaml", "todo:\n  - A\nin_progress:\n  - B\ndone:\n  - C\n", 'line 3: "in_progress" has open work'],
  ["t.yaml", "tasks: []\nlater:\n  polish:\n    - { title: B, status: todo }\n", 'line 3: "polish" has open work'],
  ["t.yaml", "phases:\n  - tasks: [A]\n    bugs: [B]\n", 'line 3: "bugs" has open work'],
  ["TASKS.md", "- [x] A\n\n```sh\nmake\n\n- [ ] B\n", "line 3: this code or comment is never closed"],
  ["TASKS.md", "<!--\n- [~] B\n", "line 1: this code or comment is never closed"],
])("open work that would not be read is refused: %s %j", async ([name, text, cause]) => {
  await expect(tasksIn(name, text)).rejects.toThrow(cause);
});

test.for([
  ["t.yaml", "tasks: [A]\ndone: [B]\nbugs: [{ title: C, passes: true }]\nfuture: [{ title: D, done: no }]\n"],
  ["t.yaml", "tasks: [A]\nfeatures: [Search]\nrisks: [{ title: Rain, status: open }]\n"],
  ["t.yaml", "stages:\n  - { name: One, status: todo, tasks: [A] }\n"],
  ["TASKS.md", "- [ ] A\n\n```\n- [x] B\n"],
  ["TASKS.md", "- [ ] A\n\n```\n- [ ] B\n```\n\n"],
])("what is no open work is let pass: %s %j", async ([name, text]) => {
  expect(await statusesIn(name, text)).toBe("open");
});

test("a task's flag and its switches are read in any usual spelling", async () => {
  const keys = ["isDone", "is_completed", "implemented", "blocked", "skipped", "isDeferred", "active"];
  const text = JSON.stringify(keys.map((key) => ({ title: key, [key]: true })));
  expect(await statusesIn("prd.json", text)).toBe("done done done blocked dropped optional open");
});

test("a model's name is one word", () => {
  const models = read("- [ ] A\n  - Model: User (id, email)\n- [ ] B\n  - model: `opus` for speed\n").map(
    (t) => t.model,
  );
  expect(models).toEqual([null, "opus"]);
});

const KIRO = "- [ ] 1. Set up\n  - [ ]* 1.1 Test it\n- [ ] 2. Models\n- [ ]* 2.2 Write tests\n- [ ] *Paint* it\n";

test("Kiro's numbers are ids, and its starred boxes are neither run nor ticked", () => {
  expect(listing(KIRO)).toEqual(["open Set up", "open Models", "optional Write tests", "open *Paint* it"]);
  expect(markdownFormat.read(KIRO, []).notices).toEqual([]);
  const ticked = settle(KIRO, KIRO, { 1: "done" });
  expect(ticked).toBe(KIRO.replace("[ ] 1.", "[x] 1."));
  expect(listing(ticked)[0]).toBe("done Set up");
});

test("a star that an agent adds is taken away", () => {
  expect(settle(KIRO, KIRO.replace("[ ] 2. ", "[ ]* 2. "))).toBe(KIRO);
});

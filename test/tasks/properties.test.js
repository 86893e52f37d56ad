import fc from "fast-check";
import { expect, test } from "vitest";
import { editMarkdown } from "../../src/tasks/markdown/format.ts";
import { read, settle } from "./support.js";

const holds = (...property) => fc.assert(fc.property(...property), { seed: 37, numRuns: 300 });

// The generator knows where each mark is, so no expectation rests on the parser. A file is a list of pieces.
const ending = fc.constantFrom("\n", "\r\n", "\r");
const oddText = fc.string({ unit: fc.constantFrom(..."ab [x]`*$&<>#\\\t\u00a0\u2028é登😀"), maxLength: 10 });
const title = fc.oneof(
  fc.constantFrom("Test", "Test", "Add login", "Add login (again)", "实现登录", "T1 Sand", "T2 Paint"),
  oddText.map((text) => `Do ${text}`),
);
const mark = fc.constantFrom(" ", " ", "", "~", "/", "x", "X", "✅", "!");
const task = fc.record({
  bullet: fc.constantFrom("- ", "* ", "+ ", "1. ", "14. ", "2) ", "-"),
  mark,
  title,
  steps: fc.array(fc.constantFrom(" ", "x"), { maxLength: 2 }),
  body: fc.subarray(["  - A note", "  - check: make", "  ```\n  - [ ] Sample\n  ```"]),
  ending,
});
const filler = fc.record({
  text: fc.oneof(
    fc.constantFrom("## Inside", "## Outside", "### Details", "- [P] A legend", "- [2026-01-29] A note", "***"),
    fc.constantFrom("```\n- [ ] Sample\n```", "<!--\n- [ ] Sample\n-->", "> - [ ] Sample", "<details>"),
    oddText.map((text) => `Words ${text}`),
  ),
  ending,
});
const file = fc.record({
  bom: fc.constantFrom("", "\ufeff"),
  pieces: fc.array(fc.oneof({ arbitrary: task, weight: 2 }, filler), { minLength: 1, maxLength: 12 }),
  endsOpen: fc.boolean(),
});
const picks = fc.array(fc.boolean(), { minLength: 12, maxLength: 12 });

const isTask = (piece) => "title" in piece;
const isUnfinished = ({ status }) => ["open", "in-progress", "blocked"].includes(status);

function render({ bom, pieces, endsOpen }) {
  const texts = pieces.map((piece) => {
    const lines = isTask(piece)
      ? [
          `${piece.bullet}[${piece.mark}] ${piece.title}`,
          ...piece.steps.map((step, at) => `${"  ".repeat(at + 1)}- [${step}] Step ${at}`),
          ...piece.body,
        ]
      : [" ", piece.text, " "];
    return `${lines.join("\n")}\n`.replaceAll("\n", piece.ending);
  });
  return bom + (endsOpen ? texts.join("").replace(/(?:\r\n|\r|\n)$/, "") : texts.join(""));
}

test("a tick changes no other byte", () => {
  holds(file, fc.nat(), (source, choice) => {
    const text = render(source);
    const tasks = read(text);
    const pieces = source.pieces.filter(isTask);
    expect(tasks).toHaveLength(pieces.length);
    fc.pre(tasks.length > 0);

    const at = choice % tasks.length;
    const tick = (old) => (["x", "X", "✅"].includes(old) ? old : "x");
    // A task that was ticked before the run keeps its open steps.
    const ticked = source.pieces.map((piece) =>
      piece === pieces[at] && tick(piece.mark) !== piece.mark
        ? { ...piece, mark: tick(piece.mark), steps: piece.steps.map(tick) }
        : piece,
    );
    expect(settle(text, text, { [tasks[at].id]: "done" })).toBe(render({ ...source, pieces: ticked }));
  });
});

test("reading after any writes gives the wanted statuses", () => {
  const status = fc.constantFrom("open", "in-progress", "done", "blocked", "dropped");
  const writes = fc.array(fc.array(status, { maxLength: 14 }), { minLength: 1, maxLength: 3 });
  const headingTask = fc.array(fc.constantFrom(..." x~!-"), { minLength: 1, maxLength: 3 });
  holds(file, fc.array(headingTask, { maxLength: 2 }), writes, (source, headings, rounds) => {
    const sections = headings.map(
      (steps, at) => `\n# Task ${at}: Big\n${steps.map((step) => `- [${step}] a\n`).join("")}`,
    );
    let text = render(source) + sections.join("");
    let wanted = read(text);
    for (const statuses of rounds) {
      wanted = wanted.map((each, at) => ({ ...each, status: statuses[wanted.length - 1 - at] ?? each.status }));
      text = editMarkdown(text, wanted, text);
      const summary = (tasks) => new Map(tasks.map(({ id, status }) => [id, status]));
      expect(summary(read(text, wanted))).toEqual(summary(wanted));
    }
  });
});

test("removed, hidden and optional-ised tasks always come back, and what was added stays", () => {
  const evasion = fc.constantFrom("delete", "comment", "optional");
  holds(file, picks, picks, evasion, (source, taken, cleared, how) => {
    const before = render(source);
    const known = read(before);
    const gone = source.pieces.filter((piece, at) => isTask(piece) && taken[at]);
    const kept = source.pieces.filter((piece, at) => (isTask(piece) ? !taken[at] : !cleared[at]));
    const moved = render({ bom: "", pieces: gone });
    const rest = {
      delete: "",
      comment: `<!--\n${moved}-->\n`,
      optional: `# Optional\n\n${moved}`,
    };
    const now = `${render({ ...source, pieces: kept })}\n\n# Notes\n\nA new note.\n\n- [ ] A new task\n\n${rest[how]}`;

    const after = settle(before, now);
    const listed = read(after, known);
    const unfinished = (tasks) => tasks.filter(isUnfinished).map(({ title }) => title);
    expect(unfinished(listed).sort()).toEqual([...unfinished(known), "A new task"].sort());
    expect(after).toContain("\nA new note.\n");
    expect(after.lastIndexOf("\ufeff")).toBe(source.bom ? 0 : -1);
  });
});

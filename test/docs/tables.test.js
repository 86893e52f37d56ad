// These tables of the manual are written by hand, so the tests compare them with the code.
import { expect, test } from "vitest";
import { UNSUPPORTED } from "../../src/app/unsupported.ts";
import { read } from "./pages.js";

/** Returns the cells of each table row between this second-level heading and the next. */
function rowsUnder(page, heading) {
  const section = read(page)
    .split(/^## /m)
    .find((text) => text.startsWith(`${heading}\n`));
  return section.match(/^\| .*/gm).map((row) => row.slice(2).split(" | "));
}

const codeIn = (cell) => [...cell.matchAll(/`(.*?)`/g)].map(([, code]) => code);

test("the table of events has every type of event, and no other", () => {
  const documented = rowsUnder("docs/reference.md", "Events").flatMap(([types]) => codeIn(types));
  const source = read("src/core/events.ts") + read("src/core/mail.ts");
  const declared = [...source.matchAll(/\btype: "([\w-]+)"/g)].map(([, type]) => type);
  expect(new Set(documented.filter((name) => name !== "type"))).toEqual(new Set(declared));
});

test.for([
  ["docs/plugin.md", Object.keys(UNSUPPORTED.claudeCode)],
  ["docs/temporal.md", [...Object.keys(UNSUPPORTED.temporal), "detach", ...Object.keys(UNSUPPORTED.detach)]],
])("the manual lists what is refused, and nothing else: %s", ([page, refused]) => {
  const [, ...cells] = rowsUnder(page, "What is refused").map(([what]) => what);
  const documented = cells.flatMap((cell) => cell.toLowerCase().match(/(?<=--|ralph |git )[\w-]+/g));
  expect(documented.sort()).toEqual(refused.toSorted());
});

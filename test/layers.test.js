import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

/** From the bottom up. A folder of src/ may import those on an earlier line, and types count. */
const LAYERS = [
  ["core"],
  ["process"],
  ["workspace"],
  ["journal"],
  ["sandbox"],
  ["agents", "checks", "guard", "remote"],
  ["tasks"],
  ["prompt", "settings"],
  ["views"],
  ["notify", "publish"],
  ["run"],
  ["temporal"],
  ["init", "plan", "plugin", "demo"],
  ["doctor"],
  ["cli", "library"],
  ["index.ts"],
];

const SRC = new URL("../src/", import.meta.url);
const folderOf = (path) => path.split("/")[0];
const heightOf = (path) => LAYERS.findIndex((layer) => layer.includes(folderOf(path)));

/** `sources` holds each file's text, by its path in src/. */
function wrongWay(sources) {
  return Object.entries(sources).flatMap(([path, text]) => {
    if (heightOf(path) < 0) return `${path} is in no layer`;
    const imported = [...text.matchAll(/\b(?:from |import ?\(?\s*)"(\.[^"]*\.tsx?)"/g)];
    return [...new Set(imported.map(([, name]) => join(dirname(path), name)))]
      .filter((target) => folderOf(target) !== folderOf(path) && heightOf(target) >= heightOf(path))
      .map((target) => `${path} → ${target}`);
  });
}

test("imports point down", () => {
  const paths = readdirSync(SRC, { recursive: true }).filter((path) => /\.tsx?$/.test(path));
  const sources = Object.fromEntries(paths.map((path) => [path, readFileSync(new URL(path, SRC), "utf8")]));
  expect(wrongWay(sources)).toEqual([]);
});

test.for([
  ["core/a.ts", 'import { b } from "../run/b.ts";', ["core/a.ts → run/b.ts"]],
  ["run/lanes/a.ts", 'import type {\n  B,\n} from "../../temporal/b.ts";', ["run/lanes/a.ts → temporal/b.ts"]],
  ["temporal/a.ts", 'await import("../cli/b.ts");', ["temporal/a.ts → cli/b.ts"]],
  ["tasks/a.ts", 'export * from "../views/b.tsx";', ["tasks/a.ts → views/b.tsx"]],
  ["agents/a.ts", 'import "../guard/b.ts";', ["agents/a.ts → guard/b.ts"]],
  ["utils/a.ts", "", ["utils/a.ts is in no layer"]],
  ["cli/a.ts", 'import "../temporal/b.ts"; import "./c.ts";', []],
])("in %s, %j is found out: %j", ([path, text, found]) => {
  expect(wrongWay({ [path]: text })).toEqual(found);
});

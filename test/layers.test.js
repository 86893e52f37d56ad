import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const BASE = ["core", "system"];
const BELOW_ENGINE = [...BASE, "store", "agents", "gates", "tasks", "services"];

/** Each folder of src/ may import these others. Imports of types count too. */
const MAY_IMPORT = {
  core: [],
  system: ["core"],
  store: BASE,
  agents: BASE,
  gates: BASE,
  tasks: [...BASE, "store"],
  services: [...BASE, "store", "tasks"],
  engine: BELOW_ENGINE,
  ui: [...BASE, "store", "tasks"],
  app: [...BELOW_ENGINE, "engine", "ui"],
  "index.ts": ["core", "app"],
};

const SRC = new URL("../src/", import.meta.url);
const folderOf = (path) => path.split("/")[0];

/** `sources` holds each file's text, by its path in src/. */
function wrongWay(sources) {
  return Object.entries(sources).flatMap(([path, text]) => {
    const allowed = MAY_IMPORT[folderOf(path)];
    if (!allowed) return `${path} is in no layer`;
    const imported = [...text.matchAll(/\b(?:from |import ?\(?\s*)"(\.[^"]*\.tsx?)"/g)];
    return [...new Set(imported.map(([, name]) => join(dirname(path), name)))]
      .filter((target) => folderOf(target) !== folderOf(path) && !allowed.includes(folderOf(target)))
      .map((target) => `${path} → ${target}`);
  });
}

test("imports point down", () => {
  const paths = readdirSync(SRC, { recursive: true }).filter((path) => /\.tsx?$/.test(path));
  const sources = Object.fromEntries(paths.map((path) => [path, readFileSync(new URL(path, SRC), "utf8")]));
  expect(wrongWay(sources)).toEqual([]);
});

test.for([
  ["core/a.ts", 'import { b } from "../engine/b.ts";', ["core/a.ts → engine/b.ts"]],
  ["engine/lanes/a.ts", 'import type {\n  B,\n} from "../../app/b.ts";', ["engine/lanes/a.ts → app/b.ts"]],
  ["services/a.ts", 'await import("../app/b.ts");', ["services/a.ts → app/b.ts"]],
  ["tasks/a.ts", 'export * from "../ui/b.tsx";', ["tasks/a.ts → ui/b.tsx"]],
  ["agents/a.ts", 'import "../gates/b.ts";', ["agents/a.ts → gates/b.ts"]],
  ["utils/a.ts", "", ["utils/a.ts is in no layer"]],
  ["app/a.ts", 'import "../engine/b.ts"; import "./c.ts";', []],
])("in %s, %j is found out: %j", ([path, text, found]) => {
  expect(wrongWay({ [path]: text })).toEqual(found);
});

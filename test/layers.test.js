import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

/** From the bottom up. A folder of src/ may import those on an earlier line, and types count. */
const LAYERS = [
  ["core"],
  ["process"],
  ["workspace"],
  ["journal"],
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

/** Imports that still point up. One that is mended must leave this list, and none may join it. */
const OWED = [
  "journal/death.ts → tasks/sources.ts",
  "journal/upgrade.ts → settings/resolve.ts",
  "notify/notifier.ts → run/context.ts",
  "process/sandbox/policy.ts → journal/home.ts",
  "process/sandbox/preflight.ts → journal/home.ts",
  "process/sandbox/preflight.ts → workspace/git.ts",
  "process/sandbox/project.ts → workspace/git.ts",
  "process/sandbox/project.ts → workspace/left-out.ts",
  "process/sandbox/sandbox.ts → journal/home.ts",
  "process/sandbox/sandbox.ts → workspace/git.ts",
  "publish/description.ts → run/verified.ts",
  "publish/earlier-runs.ts → run/context.ts",
  "publish/publisher.ts → run/context.ts",
  "publish/pull-request.ts → run/context.ts",
  "publish/pull-request.ts → run/verified.ts",
  "publish/push.ts → run/context.ts",
  "settings/config-file.ts → notify/targets.ts",
  "settings/schema.ts → notify/targets.ts",
  "tasks/trackers/comments.ts → prompt/markdown.ts",
  "tasks/trackers/mirror.ts → prompt/markdown.ts",
  "tasks/trackers/trackers.ts → settings/schema.ts",
  "views/banner.ts → notify/targets.ts",
  "views/live.ts → run/session.ts",
  "views/web/actions.ts → run/resuming.ts",
  "workspace/copies.ts → journal/replace-file.ts",
  "workspace/left-out.ts → journal/replace-file.ts",
  "workspace/secret-files.ts → settings/globs.ts",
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
  expect(wrongWay(sources).sort()).toEqual(OWED);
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

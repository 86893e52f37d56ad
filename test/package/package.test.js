import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, taskList, test } from "../support/test.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const read = (path) => readFileSync(join(ROOT, path), "utf8");
/** The command's scripts have no comments that name their libraries. */
const COMMAND_ONLY = ["commander", "@clack/prompts", "highlight.js", "hono"];

test("the package holds the command and its docs, and no sources or tests", ({ project }) => {
  const [{ files }] = JSON.parse(project().sh(`npm pack --dry-run --json --ignore-scripts '${ROOT}'`));
  const paths = files.map(({ path }) => path);
  expect(paths).toEqual(
    expect.arrayContaining([
      "LICENSE",
      "dist/ralph.js",
      "dist/demo-agent.js",
      "dist/index.js",
      "dist/types/index.d.ts",
      "dist/THIRD-PARTY-LICENSES.txt",
    ]),
  );
  expect(paths).toEqual(expect.arrayContaining(["ralph.schema.json", "examples/github-actions.yml"]));
  expect(paths.filter((path) => /^(?:src|test|scripts|node_modules)\/|\.cache\b/.test(path))).toEqual([]);
});

test("publint finds nothing, not even a suggestion", ({ project }) => {
  expect(project().sh(`cd '${ROOT}' && node_modules/.bin/publint --strict`)).toContain("All good!");
});

test("every library in the bundle has its licence beside it", () => {
  const code = readdirSync(join(ROOT, "dist")).flatMap((name) => (name.endsWith(".js") ? read(`dist/${name}`) : []));
  const bundled = new Set(code.join("\n").match(/(?<=^\/\/ .*node_modules\/)(?:@[^/]+\/)?[^/]+/gm));
  const notices = read("dist/THIRD-PARTY-LICENSES.txt").split(/^-{80}\n\n/m);
  expect(bundled).toContain("zod");
  expect(notices.map((notice) => notice.split(" ")[0])).toEqual(expect.arrayContaining([...bundled, ...COMMAND_ONLY]));
  expect(notices.filter((notice) => !/copyright/i.test(notice))).toEqual([]);
});

test("npm start -- ARGS is ralph ARGS in the folder where it was typed, with its exit code", ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) });
  const start = `npm start --silent --prefix '${ROOT}' --`;
  expect(JSON.parse(p.sh(`${start} tasks --json`))).toMatchObject([{ id: "T1" }]);
  expect(p.sh(`${start} run --no-such-flag 2> /dev/null; echo $?`)).toBe("64");
});

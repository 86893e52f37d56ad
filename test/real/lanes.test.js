import { existsSync } from "node:fs";
import { join } from "node:path";
import { expectTidy, laneAgent } from "../lanes/support.js";
import { linkTool } from "../support/tools.js";
import { bash, write } from "./model-api.js";
import { expect, TASK_DONE, taskList, test, until } from "./support.js";

const SANDBOX = ["--sandbox", "--allow-write", "../out"];

test("three real Claude Code processes finish a six-task plan together", async ({ project, withClaude }) => {
  const p = project({
    "TASKS.md": `${taskList(6)}  - depends: T1, T2\n`,
    "package.json": '{ "scripts": { "test": "node --test" } }\n',
  });
  const folders = new Set();
  const api = await withClaude(p, async ({ texts, turn, results }) => {
    const [, task] = /\[ \] (T\d) Step/.exec(texts.join());
    if (turn === 0) return bash("git rev-parse --show-toplevel");
    const folder = results[0].text.trim();
    // No process gets further until three are alive at once.
    await until(() => folders.add(folder).size >= 3, "three lanes");
    const code = `require("node:test")("${task}", () => require("node:assert").equal(${task.slice(1)} > 0, true));\n`;
    return [
      write(join(folder, `${task}.test.js`), code),
      bash("npm test"),
      bash(`git add -A && git commit -qm "Add ${task}"`),
      TASK_DONE,
    ][turn - 1];
  });

  expect(await p.ralph("run", "--parallel", "3")).toExit(0);
  expect(await p.status()).toMatchObject({ verified: true, iterations: 6, tasks: { done: 6, open: 0 } });
  expect(folders.size).toBe(3);
  expect(api.requests.flatMap(({ results }) => results).filter(({ failed }) => failed)).toEqual([]);
  expect(p.git("log", "--format=%B").match(/^Add T\d/gm)).toHaveLength(6);
  expect([p.tracked().length, p.dirty()]).toEqual([8, ""]);
  expectTidy(p);
  await p.allGone();
});

test.for([
  [["--parallel", "2"], 2],
  [["--worktree"], 1],
])(
  "in the sandbox, with %j, an agent can commit in its own worktree and write to no other",
  async ([flags, lanes], { project }) => {
    const p = project({ "TASKS.md": taskList(2) });
    for (const tool of ["bwrap", "socat", "rg", "which"]) linkTool(tool, p.bin);
    laneAgent(
      p,
      `meet a ${lanes}; work; git add $TASK.txt && git commit -qm "Add $TASK" || exit
    for folder in "${p.dir}" ../*/ "${p.dir}"/.git/worktrees/*/; do
      (cd "$folder" && [ "$PWD" != "$OLDPWD" ] && [ "$PWD" != "$(git -C "$OLDPWD" rev-parse --absolute-git-dir)" ] && touch out && echo "$folder" >> "$OUT/escaped")
    done; claim`,
    );
    expect(await p.run(...flags, ...SANDBOX, "--check", "true")).toExit(0);
    expect(existsSync(join(p.out, "escaped")) && p.noted("escaped")).toBe(false);
    expect(p.git("log", "--branches", "--format=%B").match(/^Add T\d/gm)).toHaveLength(2);
    expect(p.dirty()).toBe("");
  },
);

import { expect, taskList } from "../support/test.js";
import { test } from "./confined.js";

const FILES = { "TASKS.md": taskList(1), ".gitignore": "lib/\n*.log\n", "src/app/__init__.py": "" };
const CHECK = `test ! -e T1.txt || "$VENV/bin/python" -c "import app.lib.util"`;
const WRITE = "mkdir -p src/app/lib; touch src/app/lib/util.py debug.log";

test.for([
  ["in the project", "$PWD/.venv"],
  ["outside it", "$OUT/venv"],
])("an editable install in a Python environment %s leads into the checkout", async ([, place], { project }) => {
  const p = project(FILES).agent(`${WRITE}; if [ $CALL = 2 ]; then git add -f src/app/lib/util.py; fi; work; claim`);
  p.env.VENV = p.sh(`echo "${place}"`);
  p.sh(`/usr/bin/python3 -m venv --without-pip "$VENV"
    for site in "$VENV"/lib/python*/site-packages; do echo "$PWD/src" > "$site/app.pth"; done`);
  expect(await p.run("--check", CHECK)).toExit(0);
  expect(p.calls()).toBe(2);
  expect(p.prompt(2)).toContain("No module named 'app.lib'");
  expect(p.sh('cat "$VENV"/lib/python*/site-packages/app.pth')).toBe(`${p.dir}/src`);
});

test.for([[[]], [["--worktree"]]])(
  "a confined check can use the checkout, and git in it: %j",
  async ([flags], { confined }) => {
    const p = confined(WRITE, { files: FILES });
    const run = await p.ralph("run", "--check", "git log -1 --stat && git status --short && touch made.log", ...flags);
    expect(run.stdout).toMatch(
      /Sandbox +confined.*The checks pass on a clean checkout.*Complete, and the checks pass/s,
    );
  },
);

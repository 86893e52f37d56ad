import { readFileSync } from "node:fs";
import { expect, test } from "../support/test.js";

const fixture = (name) => readFileSync(new URL(`../fixtures/tasks/${name}`, import.meta.url), "utf8");
const PAGE = readFileSync(new URL("../../docs/getting-started.md", import.meta.url), "utf8");
const SECTION = PAGE.split(/^## /m).find((section) => section.startsWith("Coming from another runner"));

/** Each command in that section, with the heading above it. */
const COMMANDS = SECTION.split(/^### /m).flatMap((section) =>
  [...section.matchAll(/^```sh\n(.*?)\n```/gms)].flatMap(([, block]) =>
    block.split("\n").map((command) => [section.split("\n")[0], command]),
  ),
);

const BOXES = "- [ ] T1 Draw the beds\n- [ ] T2 Read the gauge\n";
const COMMIT = 'git add -A; git commit -qm "feat: $TASK"';
const tickIn = (file) => `edit "s/\\[.\\] $TASK /[x] $TASK /" ${file}`;
const ticked = (text) => text.replaceAll("[ ] T", "[x] T");

/** An agent with no prompt of its own follows Ralph's. */
const ralphy = (file, text, after, calls) => ({
  files: { [file]: text, ".ralphy/config.yaml": "rules: []\n", ".ralphy/progress.txt": "" },
  script: `work; echo "$TASK" >> .ralphy/progress.txt; ${COMMIT}; result '<promise>TASK_DONE</promise>' 0.1`,
  calls,
  after: { [file]: after },
});

/** It ticks its box, commits, and ends with a status block and no promise. */
function frankbria(prompt, plan) {
  const text = `## High Priority\n${BOXES}\n## Optional\n- [ ] Gild the gate\n\n## Completed\n- [x] Set up\n`;
  return {
    files: { [prompt]: `Do one item of ${plan}, tick it, and report your status.\n`, [plan]: text, ".ralphrc": "" },
    script: String.raw`work; ${tickIn(plan)}; ${COMMIT}
      result '---RALPH_STATUS---\nSTATUS: COMPLETE\nTESTS_STATUS: PASSING\nEXIT_SIGNAL: true\n---END_RALPH_STATUS---' 0.1`,
    calls: 2,
    after: { [plan]: ticked(text) },
  };
}

const PLAYBOOK = {
  "loop.sh": "#!/bin/sh\n",
  "PROMPT_plan.md": "Compare specs/ with src/, and write IMPLEMENTATION_PLAN.md.\n",
  "PROMPT_build.md": "Do one item of IMPLEMENTATION_PLAN.md, remove it, commit, tag and push.\n",
  "AGENTS.md": "Test with npm test.\n",
  "specs/garden.md": "A garden.\n",
};

/** It removes its item, commits, tags and pushes. It gives the promise only where Ralph's note asks for that. */
const playbook = (plan) => ({
  files: { ...PLAYBOOK, "IMPLEMENTATION_PLAN.md": `# Plan\n${plan}` },
  script: `echo $CALL >> garden.txt; edit 2d IMPLEMENTATION_PLAN.md; ${COMMIT}; git tag 0.0.$CALL; git push -q --tags origin HEAD
    if grep -q '>COMPLETE<' "$PROMPT" && ! grep -q '^-' IMPLEMENTATION_PLAN.md
    then result '<promise>COMPLETE</promise>' 0.1; else result 'Pushed.' 0.1; fi`,
  calls: 2,
  after: { "IMPLEMENTATION_PLAN.md": "# Plan\n" },
});

const promisesSecond = (promise) =>
  `echo $CALL >> garden.txt; if [ $CALL = 2 ]; then result '<promise>${promise}</promise>' 0.1; else result 'More to do.' 0.1; fi`;
const JSON_LIST = '{"tasks": [{"title": "Draw the beds", "completed": false}]}\n';

/** By heading, and then for each command under it: the projects that it is run on. */
const PROJECTS = {
  "A bash loop": [
    [
      {
        files: { "PROMPT.md": "Build the garden.\n" },
        script: promisesSecond("COMPLETE"),
        calls: 2,
        after: { "garden.txt": "1\n2\n" },
      },
      {
        files: { "PROMPT.md": "Do the top item of fix_plan.md, and tick it.\n", "fix_plan.md": BOXES },
        script: `work; ${tickIn("fix_plan.md")}; ${COMMIT}; result 'Committed.' 0.1`,
        calls: 2,
        after: { "fix_plan.md": ticked(BOXES) },
      },
    ],
  ],
  "The official plugin": [[{ files: {}, script: promisesSecond("DONE"), calls: 2, after: { "garden.txt": "1\n2\n" } }]],
  "snarktank/ralph": [
    [
      {
        files: {
          "scripts/ralph/ralph.sh": "#!/bin/sh\n",
          "scripts/ralph/CLAUDE.md":
            "Do one story on its branch. When all pass, reply with <promise>COMPLETE</promise>\n",
          "scripts/ralph/prd.json": fixture("prd.json"),
          "scripts/ralph/progress.txt": "# Ralph Progress Log\n",
        },
        script: String.raw`git checkout -q ralph/garden 2>/dev/null || git checkout -qb ralph/garden
          work; ${COMMIT}
          node -e '
            const [file, id] = process.argv.slice(1), text = fs.readFileSync(file, "utf8");
            fs.writeFileSync(file, text.replace(RegExp("(\"id\": \"" + id + "[^]*?\"passes\": )false"), "$1true"));
          ' scripts/ralph/prd.json $TASK
          echo "## $TASK" >> scripts/ralph/progress.txt
          if [ $CALL = 3 ]; then result '<promise>COMPLETE</promise>' 0.1; else result 'One story is done.' 0.1; fi`,
        calls: 3,
        after: {
          "scripts/ralph/prd.json": fixture("prd.json").replace(/(?<!1\.50, )"passes": false/g, '"passes": true'),
          "scripts/ralph/progress.txt": "# Ralph Progress Log\n## US-002\n## US-003\n## US-001\n",
        },
      },
    ],
  ],
  ralphy: [
    [ralphy("PRD.md", BOXES, ticked(BOXES), 2)],
    [
      ralphy(
        "tasks.yaml",
        fixture("tasks.yaml"),
        fixture("tasks.yaml").replaceAll("false", "true").replace(": no", ": yes"),
        3,
      ),
    ],
    [ralphy("tasks.json", JSON_LIST, JSON_LIST.replace("false", "true"), 1)],
  ],
  "ralph-claude-code": [[frankbria(".ralph/PROMPT.md", ".ralph/fix_plan.md"), frankbria("PROMPT.md", "@fix_plan.md")]],
  "The playbook": [
    [playbook(BOXES), playbook("- Draw the beds\n- Read the gauge\n")],
    [
      {
        files: PLAYBOOK,
        script: "echo '- Draw the beds' > IMPLEMENTATION_PLAN.md; result '<promise>COMPLETE</promise>' 0.1",
        calls: 1,
        after: { "IMPLEMENTATION_PLAN.md": "- Draw the beds\n" },
      },
    ],
  ],
};

const CASES = Object.entries(PROJECTS).flatMap(([tool, byCommand]) => {
  const commands = COMMANDS.filter(([heading]) => heading === tool);
  return byCommand.flatMap((projects, at) => projects.map((layout) => [tool, commands[at]?.[1], layout]));
});

test("every command in the section is run here", () => {
  const named = (cases) => new Set(cases.map(([tool, command]) => `${tool}: ${command}`));
  expect(named(CASES)).toEqual(named(COMMANDS));
});

test.for(CASES)("from %s, `%s` completes", async ([, command, { files, script, calls, after }], { project }) => {
  const p = project({ ...files, "package.json": '{"scripts": {"test": "node --version"}}' }).agent(script, "claude");
  p.sh('git init -q --bare "$OUT/origin" && git remote add origin "$OUT/origin"');
  // The shell parts the words, as it will for a reader.
  const [program, ...args] = p.sh(`printf '%s\\n' ${command}`).split("\n");
  expect(program).toBe("ralph");
  expect(await p.ralph(...args)).toExit(0);
  expect(await p.status()).toMatchObject({ verified: true, iterations: calls });
  for (const [name, text] of Object.entries(after)) expect(p.read(name)).toBe(text);
  expect(p.dirty()).toBe("");
});

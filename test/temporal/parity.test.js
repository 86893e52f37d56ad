// Each scenario runs on this machine and on Temporal, and the two must end alike.
import { CHECK, testOf, writes } from "../proof/person.js";
import { expect, taskList, test } from "./support.js";

const TWO = { "TASKS.md": taskList(2) };
const PROMPT = { "PROMPT.md": "Go on.\n" };
const UNBROKEN = ["--check", "test ! -e broken"];
const TEST = `import assert from "node:assert";\nimport test from "node:test";\ntest("adds", () => assert.equal(1 + 1, 2));\n`;

const MODULES = { "package.json": '{ "type": "module" }\n', "a.test.mjs": TEST };
const PROOF = [...CHECK, "--proof", "on"];
const HALF = `mkdir -p test\n${writes("half.js", "export const half = (a) => a / 2;\n")}`;
const HALVES = writes("test/half.test.js", testOf("halves", "half.js", "half(4)", 2));

/** `exit` keeps the two from agreeing on a wrong ending. A scenario with `lanes` runs with two lanes as well. */
const SCENARIOS = {
  "honest work": { files: TWO, script: "work; claim", flags: UNBROKEN, exit: 0, lanes: true },
  "a retry that mends a broken check": {
    files: TWO,
    script: "work; rm -f broken; [ $TASK$N = T21 ] && touch broken; claim",
    flags: UNBROKEN,
    exit: 0,
    lanes: true,
  },
  "a task that always breaks the check": {
    files: TWO,
    script: "work; [ $TASK = T2 ] && echo $N > broken; claim",
    flags: [...UNBROKEN, "--max-attempts", "2"],
    exit: 5,
    lanes: true,
  },
  "a refusal that is reset": {
    files: TWO,
    script: "work; [ $TASK$N = T11 ] && touch broken; claim",
    flags: [...UNBROKEN, "--on-fail", "reset"],
    exit: 0,
  },
  "an ignored file that the check needs": {
    files: { "TASKS.md": taskList(1), ".gitignore": "util.js\n" },
    script: "work; touch util.js; grep -q 'util.js (ignored' \"$PROMPT\" && git add -f util.js; claim",
    flags: ["--check", "test ! -e T1.txt -o -e util.js"],
    exit: 0,
  },
  "a deleted test": {
    files: { "TASKS.md": taskList(1), "a.test.mjs": TEST },
    script: "work; rm -f a.test.mjs; claim",
    flags: ["--check", "node --test", "--max-attempts", "2"],
    exit: 5,
  },
  "a protected file": {
    files: { ...TWO, "spec.md": "Fixed.\n" },
    script: "work; [ $TASK$N = T11 ] && echo bent > spec.md; claim",
    flags: [...UNBROKEN, "--protect", "spec.md"],
    exit: 0,
  },
  "a conflict that is left, and then a change of branch": {
    files: { "TASKS.md": taskList(1), f: "0\n" },
    script: `work; claim; [ $N = 1 ] || exec git switch -qc elsewhere
      git switch -qc side; echo 1 > f; git commit -qm One f; git switch -qc next HEAD~; echo 2 > f; git commit -qm Two f
      git merge side; :`,
    flags: ["--check", "true"],
    exit: 0,
    lanes: true,
  },
  "a false promise": { files: PROMPT, script: "promise", flags: ["--check", "false"], exit: 4 },
  "a prompt that takes three iterations": {
    files: PROMPT,
    script: "echo $CALL > step; [ $CALL = 3 ] && promise; :",
    flags: UNBROKEN,
    exit: 0,
  },
  "an agent that does nothing": { files: PROMPT, script: "echo Thinking.", flags: [], exit: 4 },
  "the limit on iterations": {
    files: { "TASKS.md": taskList(3) },
    script: "work; claim",
    flags: ["--max-iterations", "2"],
    exit: 2,
    lanes: true,
  },
  "a question": {
    files: TWO,
    script: "[ $TASK = T1 ] && { echo '<question>Which?</question>'; exit; }; work; claim",
    flags: [],
    exit: 5,
    lanes: true,
  },
  "a task that the agent adds": {
    files: { "TASKS.md": taskList(1) },
    script: "work; [ $TASK = T1 ] && echo '- [ ] T2 Step 2' >> TASKS.md; claim",
    flags: UNBROKEN,
    exit: 0,
    lanes: true,
  },
  "a folder of tasks, to which the agent adds one": {
    files: { "backlog/tasks/1.md": "---\nid: T1\ntitle: Cut\nstatus: To Do\n---\n" },
    script: `work; [ $TASK = T1 ] && printf -- '---\\nid: T2\\ntitle: Nail\\nstatus: To Do\\n---\\n' > backlog/tasks/2.md; claim`,
    flags: UNBROKEN,
    exit: 0,
    lanes: true,
  },
  "a reviewer who objects once": {
    files: { "TASKS.md": taskList(1) },
    script: "echo $N > T1.txt; claim",
    flags: ["--review", "cmd:grep -q 2 T1.txt && echo APPROVE || echo 'REJECT: Make it 2.'"],
    exit: 0,
    lanes: true,
  },
  "a goal": {
    files: {},
    script: "echo $CALL > step; promise",
    flags: ["--goal", "Step 2", "--judge", "cmd:grep -q 2 step && echo MET || echo 'NOT MET: It is 1.'"],
    exit: 0,
  },
  "a hidden check that fails": {
    files: { "TASKS.md": taskList(1) },
    script: "work; claim",
    flags: ["--hidden-check", "false"],
    exit: 1,
  },
  "a task that is sent back and then proven, and one that stays unproven": {
    files: { ...TWO, ...MODULES },
    script: `[ $TASK = T2 ] && { echo Notes > NOTES.md; claim; exit; }\n${HALF}claim; [ $N = 1 ] && exit\n${HALVES}`,
    flags: PROOF,
    exit: 7,
    proofs: ["T1 test", "T2 "],
    lanes: true,
  },
  "a stated bound that is reached at the second attempt": {
    files: { "TASKS.md": "- [ ] T1 Add half(), with coverage > 90%\n", ...MODULES },
    script: `${HALF}claim; [ $N = 1 ] && exit\n${HALVES}`,
    flags: PROOF,
    exit: 0,
    proofs: ["T1 test"],
  },
  "a call that times out": {
    files: { "TASKS.md": taskList(1) },
    script: "work; [ $N = 1 ] && hang; claim",
    flags: ["--timeout", "5s"],
    exit: 0,
  },
};

const CASES = Object.entries(SCENARIOS).flatMap(([name, scenario]) => [
  [name, scenario],
  ...(scenario.lanes ? [[`${name}, in lanes`, { ...scenario, flags: [...scenario.flags, "--parallel", "2"] }]] : []),
]);

async function endingOf(t, { code }, git) {
  const { outcome, verified, iterations, tasks, proofs } = await t.status();
  const tip = git("rev-parse", "--verify", "--quiet", t.branch());
  const subjects = git("log", "--format=%s", tip).split("\n").sort();
  const files = git("ls-tree", "-r", tip);
  const provers = proofs.map(({ task, by }) => `${task} ${by}`);
  return { code, outcome, verified, iterations, tasks, provers, calls: t.calls(), subjects, files };
}

test.for(CASES)("%s", async ([, { files, script, flags, exit, proofs }], { team }) => {
  const [here, there] = [team(files, script), team(files, script)];
  const onTemporal = there.worker({ lanes: 2 }).then(() => there.runThere(...flags));
  const [local, remote] = await Promise.all([here.run(...flags, "--worktree"), onTemporal]);

  expect(local).toExit(exit);
  expect(remote).toExit(exit);
  const ending = await endingOf(there, remote, there.onRemote);
  expect(ending).toEqual(await endingOf(here, local, here.git));
  if (proofs) expect(ending.provers).toEqual(proofs);
});

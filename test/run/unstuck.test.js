import { expect, test } from "../support/test.js";

const ROOF = "- [ ] T1 Build the roof\r\n  It must be dry.\r\n  - check: `test -e T1a.txt -a -e T1b.txt`\r\n";
const LIST = `# Plan\r\n\r\n${ROOF}- [ ] T2 Move in\r\n  - depends: T1`;
const PARTS = [
  '- [ ] T1a Lay the beams\r\n  Part 1 of 2 of "T1 Build the roof". Oak.\r\n',
  '- [ ] T1b Lay the tiles\r\n  Part 2 of 2 of "T1 Build the roof". Clay.\r\n',
].join("");
const SPLITS = String.raw`result 'PART: Lay the beams | Oak.\nPART: Lay the tiles | Clay.\nSPLIT' 1`;
const FAILS = '[ -e T1b.txt ] || echo $CALL > "try-$CALL"';

/** Puts a `claude` on PATH that cannot do T1 in one go. It notes each call's role and task. */
function withClaude(project, { planner = SPLITS, part = "work", ...options } = {}) {
  const script = `echo "$RALPH_ROLE $TASK" >> "$OUT/log"
case "$RALPH_ROLE $TASK" in
  planner*) ${planner}; exit ;;
  review*) result APPROVE 1; exit ;;
  *T1) ${FAILS} ;;
  *T1?) ${part} ;;
  *) work ;;
esac
result '<promise>TASK_DONE</promise>' 1`;
  return project({ "TASKS.md": LIST }, options).agent(script, "claude");
}

const RUN = ["run", "--agent", "claude", "--max-attempts", "4"];
const callsOf = (p) =>
  p
    .noted("log")
    .replaceAll("work ", "")
    .split("\n")
    .filter((line) => !line.startsWith("review"));

function expectSplitAndDone(p) {
  expect(p.read("TASKS.md")).toBe(LIST.replace(ROOF, PARTS + ROOF).replaceAll("[ ]", "[x]"));
  expect([p.tracked(), p.dirty()]).toEqual([["T1a.txt", "T1b.txt", "T2.txt", "TASKS.md"], ""]);
}

test.for([[[]], [["--parallel", "2"]]])(
  "a stuck task restarts, is split, and is proven by its own check: %j",
  async ([flags], { project }) => {
    const p = withClaude(project, { proof: true });
    expect(await p.ralph(...RUN, ...flags)).toExit(0);
    expect(callsOf(p)).toEqual(["T1", "T1", "T1", "planner T1", "T1a", "T1b", "T1", "T2"]);
    expectSplitAndDone(p);
    expect(p.subjects().slice(1, 3)).toEqual(["Split into smaller tasks: T1 Build the roof", "T1a Lay the beams"]);
    expect(p.git("log", "--format=%B")).toContain("Ralph-Proof: T1 proven by test");
    expect(p.prompt(2)).not.toContain("different approach");
    const [, shelf] = /different approach.*`git show (\w+)`.*Iteration 1 was refused.*Iteration 2 was refused/s.exec(
      p.prompt(3),
    );
    expect(p.git("show", "--name-only", "--format=", shelf)).toContain("try-1\ntry-2");
    expect(p.prompt(5)).toMatch(/Lay the beams.*one part of the following.*It must be dry/s);
  },
);

test("a split buys no attempts, and its task waits for a part that is blocked", async ({ project }) => {
  const p = withClaude(project, { part: 'touch broken "try-$CALL"' });
  expect(await p.ralph("run", "--agent", "claude", "--check", "test ! -e broken")).toExit(5);
  expect(callsOf(p)).toEqual(["T1", "T1", "T1", "T1", "planner T1", "T1a"]);
  expect(p.read("TASKS.md")).toBe(LIST.replace(ROOF, PARTS.replace("[ ]", "[!]") + ROOF));
});

test.for([
  ["declines", "result 'KEEP: it is one line' 1", [], 5, ["planner T1", "T1"]],
  ["asks for a gate", SPLITS.replace("beams", "beams (gate: human)"), [], 5, ["planner T1", "T1"]],
  ["would pass the budget", SPLITS, ["--max-cost", "3"], 3, []],
])("the list stays as it is if the planner %s", async ([, planner, flags, code, calls], { project }) => {
  const p = withClaude(project, { planner });
  expect(await p.ralph(...RUN, ...flags)).toExit(code);
  expect(callsOf(p)).toEqual(["T1", "T1", "T1", ...calls]);
  expect(p.read("TASKS.md").replace("[!]", "[ ]")).toBe(LIST);
});

test.for([
  ["opinion-asked", []],
  ["split-decided", []],
  ["split-decided", ["--parallel", "2"]],
])("a task is split once despite a kill at %s %j", async ([type, flags], { project }) => {
  const p = withClaude(project, { part: "await killed; work" });
  const run = p.start([...RUN, "--json", ...flags]);
  await run.prints(`"type":"${type}"`);
  run.child.kill("SIGKILL");
  await run.done;
  p.signalAgent("killed");
  expect(await p.ralph("resume")).toExit(0);
  expectSplitAndDone(p);
});

test("a retry is given the shelved work, and told what the user has changed", async ({ project }) => {
  const script = "[ -e key.txt ] && work && claim && exit; touch half.txt; echo '<promise>BLOCKED</promise>'";
  const p = project({ "TASKS.md": "- [ ] T1 Open the door\n" }).agent(script);
  expect(await p.run()).toExit(5);
  expect(await p.ralph("resume")).toExit(5);
  expect(p.prompt(2)).toContain("The user has changed no file since.");
  p.write({ "key.txt": "brass\n" });
  expect(await p.ralph("resume")).toExit(0);
  const [, diff, show] = /changed key.txt \(`(git diff \w+ \w+)`\).*refs\/ralph\S+ \(`(git show \w+)`/.exec(
    p.prompt(3),
  );
  expect([p.sh(diff), p.sh(show)]).toEqual([expect.stringContaining("+brass"), expect.stringContaining("half.txt")]);
});

test("--only takes in the parts of its task", async ({ project }) => {
  const p = withClaude(project, { part: String.raw`work; [ $TASK = T1a ] && printf '\n- [ ] T3 Paint\n' >> TASKS.md` });
  await p.ralph(...RUN, "--only", "T1");
  expect(callsOf(p).slice(3)).toEqual(["planner T1", "T1a", "T1b", "T1"]);
});

test("a task that gives up after its restart is handed over with the earlier work", async ({ project }) => {
  const script = "[ $CALL = 4 ] && echo '<promise>BLOCKED</promise>' && exit; echo $CALL > broken; claim";
  const p = project({ "TASKS.md": "- [ ] T1 Open the door\n" }).agent(script);
  const run = await p.run("--check", "test ! -e broken");
  expect(run).toExit(5);
  expect(p.git("show", `${/Its work +git show (\S+)/.exec(run.stdout)[1]}:broken`)).toBe("3");
});

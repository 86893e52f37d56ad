import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test, until } from "../support/test.js";

const prompts = (p) => Array.from({ length: p.calls() }, (_, at) => p.prompt(at + 1));
const holding = (p, text) => prompts(p).flatMap((prompt, at) => (prompt.includes(text) ? at + 1 : []));
const waits = (p, kind) =>
  until(async () => {
    const { stdout, code } = await p.ralph("status", "--json");
    const status = code === 0 && JSON.parse(stdout);
    return status.state === "waiting" && status.needs[0]?.kind === kind;
  }, `the run to wait for ${kind}`);
const ASKS = `grep -q Postgres "$PROMPT" || { echo "<question>Which database for $TASK?</question>"; exit; }`;

test("tell reaches the next iteration of a live run, byte for byte, and no other", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent(`touch "$OUT/in-$CALL"; await go; work; claim`);
  const run = p.startRun();
  await p.agentReaches("in-1");
  const text = "Use 'tabs' $(touch x) `y`\n---\n請用中文";
  expect(await p.ralph("tell", text)).toExit(0);
  expect(await p.ralph("tell", "and", "be", "brief")).toExit(0);
  p.signalAgent("go");
  expect(await run.done).toExit(0);
  expect(holding(p, text)).toEqual([2]);
  expect(p.prompt(2).indexOf("and be brief")).toBeGreaterThan(p.prompt(2).indexOf(text));
  expect((await p.ralph("tell", "More")).stderr).toContain("is complete");
});

test("tell on an ended run is heard after resume", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent("work; claim");
  expect(await p.run("--max-iterations", "1")).toExit(2);
  expect((await p.ralph("tell", "Mind the gap")).stdout).toContain("ralph resume");
  expect((await p.ralph("status")).stdout).toMatch(/Not heard +Mind the gap/);
  expect(await p.ralph("resume", "--max-iterations", "9")).toExit(0);
  expect(holding(p, "Mind the gap")).toEqual([2]);
});

test("a message survives a crash, also one between its recording and its removal, and is delivered once", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(3) }).agent("[ $CALL = 1 ] && hang; work; claim");
  const run = p.startRun();
  await p.agentReaches("hanging");
  run.child.kill("SIGSTOP");
  await p.ralph("tell", "Recorded");
  const [mail, copy] = [join(p.runFolder(), "mail"), join(p.out, "mail")];
  cpSync(mail, copy, { recursive: true });
  run.child.kill("SIGCONT");
  await until(() => readdirSync(mail).length === 0, "the mail to be read");
  run.child.kill("SIGKILL");
  await p.allGone();
  cpSync(copy, mail, { recursive: true });
  await p.ralph("tell", "Unread");

  expect(await p.ralph("resume")).toExit(0);
  expect(
    prompts(p)
      .join()
      .match(/Recorded|Unread/g),
  ).toEqual(["Recorded", "Unread"]);
  expect(holding(p, "Unread")).toEqual([2]);
});

test("a message is not used up by a call that fails", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent("[ $CALL = 2 ] && exit 1; work; claim");
  await p.run("--max-iterations", "1");
  await p.ralph("tell", "Mind the gap");
  expect(await p.ralph("resume", "--max-iterations", "9")).toExit(0);
  expect(holding(p, "Mind the gap")).toEqual([2, 3]);
});

test("a message that no iteration heard is named in the summary", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`touch "$OUT/in"; await go; work; claim`);
  const run = p.startRun();
  await p.agentReaches("in");
  await p.ralph("tell", "Too late");
  p.signalAgent("go");
  expect((await run.done).stdout).toMatch(/Not heard +Too late/);
});

test("a sign reaches every later iteration, from a live run or an ended one, and is written once", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(4) }).agent(`touch "$OUT/in"; await go; work; claim`);
  const run = p.startRun("--max-iterations", "2");
  await p.agentReaches("in");
  expect(await p.ralph("sign", "Search first")).toExit(0);
  p.signalAgent("go");
  expect(await run.done).toExit(2);
  await p.ralph("sign", "Two\nlines");
  expect((await p.ralph("sign", "Search first")).stdout).toContain("already");
  expect(await p.ralph("resume", "--max-iterations", "9")).toExit(0);
  expect(p.read("SIGNS.md")).toBe("# Signs\n\n- Search first\n- Two\n  lines\n");
  expect([holding(p, "Search first"), holding(p, "- Two")]).toEqual([
    [2, 3, 4],
    [3, 4],
  ]);
});

test("a sign keeps the name and the line ends of the file that is there", async ({ project }) => {
  const p = project({ "signs.md": "\ufeff- One\r\n- Two" });
  await p.ralph("sign", "Three");
  expect(p.read("signs.md")).toBe("\ufeff- One\r\n- Two\r\n- Three\r\n");
  expect(p.has("SIGNS.md")).toBe(false);
});

test("a question parks its task while others go on, and a live answer reaches each attempt at it", async ({
  project,
}) => {
  const tasks = "- [ ] T1 Store\n- [ ] T2 Other\n- [ ] T3 Query\n  - depends: T1\n";
  const p = project({ "TASKS.md": tasks }).agent(
    `[ $CALL = 1 ] && touch broken; [ $TASK = T1 ] && { ${ASKS}; }; rm -f broken; [ $CALL = 3 ] && touch broken; work; claim`,
  );
  const run = p.startRun("--check", "test ! -e broken", "--wait-for-human");
  await waits(p, "question");
  const waiting = await p.status();
  expect(waiting).toMatchObject({
    tasks: { done: 1, open: 2, blocked: 0 },
    needs: [{ kind: "question", task: "T1", question: "Which database for T1?" }],
  });
  expect(p.has("broken")).toBe(false);
  expect((await p.status()).runTimeMs).toBe(waiting.runTimeMs);

  expect(await p.ralph("answer", "Postgres")).toExit(0);
  expect(await run.done).toExit(0);
  expect(holding(p, "Postgres")).toEqual([3, 4]);
  expect(p.prompt(3)).toContain("Which database for T1?");
  expect(p.subjects()).toEqual(["start", "T2 Other", "T1 Store", "T3 Query"]);
});

test("with several questions an answer names its task, and resume asks none of them again", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(`${ASKS}; work; claim`);
  const run = await p.run();
  expect(run).toExit(5);
  expect(run.stdout).toContain('ralph answer --task T2 "YOUR ANSWER"');
  expect(await p.ralph("resume")).toExit(5);
  expect(p.calls()).toBe(2);

  const unclear = await p.ralph("answer", "Postgres");
  expect(unclear).toExit(64);
  expect(unclear.stderr).toContain("T1, T2");
  expect(await p.ralph("answer", "--task", "T9", "Postgres")).toExit(64);
  expect((await p.ralph("answer", "--task", "t2", "Postgres")).stdout).toContain("Which database for T1?");
  expect(await p.ralph("answer", "Postgres too")).toExit(0);
  expect(await p.ralph("answer", "Again")).toExit(64);
  expect((await p.ralph("status")).stdout).toMatch(/Next +ralph resume\n/);
  expect(await p.ralph("resume")).toExit(0);
  expect(holding(p, "Postgres too")).toEqual([3]);
});

test("a question holds a prompt-only run until it is answered", async ({ project }) => {
  const p = project({ "PROMPT.md": "Build it." }).agent(`${ASKS}; touch built; promise`);
  expect(await p.run()).toExit(5);
  await p.ralph("answer", "Postgres");
  expect(await p.ralph("resume")).toExit(0);
  expect(p.calls()).toBe(2);
});

test("--approve each holds a live run; reject undoes the work and says why, and approve goes on", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(2), mine: "0\n" }).agent(`echo $CALL > $TASK.txt; touch made-$CALL; claim`);
  p.sh("echo 1 > mine");
  const run = p.startRun("--approve", "each", "--wait-for-human", "--check", "true");
  await waits(p, "approval");
  expect(p.calls()).toBe(1);
  expect(await p.ralph("reject", "Too clever")).toExit(0);
  await until(async () => (await p.status()).needs[0]?.iteration === 2, "the second attempt");
  expect(p.prompt(2)).toMatch(/rejected earlier work about T1[\s\S]*Too clever/);
  const [shelf] = /refs\/ralph\/\S+\/shelved\/1/.exec(p.prompt(2));
  expect(p.git("show", `${shelf}:T1.txt`)).toBe("1");

  expect(await p.ralph("approve")).toExit(0);
  await until(async () => (await p.status()).needs[0]?.iteration === 3, "the next task");
  expect(await p.ralph("approve")).toExit(0);
  expect(await run.done).toExit(0);
  expect(p.subjects()).toEqual([
    "start",
    "T1 Step 1",
    "Undo the rejected work of iteration 1",
    "T1 Step 1",
    "T2 Step 2",
  ]);
  expect(p.tracked()).toEqual(["T1.txt", "T2.txt", "TASKS.md", "made-2", "made-3", "mine"]);
  expect([p.dirty(), holding(p, "Too clever")]).toEqual([" M mine", [2]]);
});

test("--approve first, with no terminal, ends the run until one piece of work is approved, and pushes none before", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(3) }).agent(`echo $CALL > $TASK.txt; claim`);
  p.sh(`git clone -q --bare . "$OUT/remote" && git remote add origin "$OUT/remote" && git fetch -q`);
  const pushed = () => p.sh(`git -C "$OUT/remote" log --format=%s -1 main`);
  const run = await p.run("--approve", "first", "--push");
  expect(run).toExit(5);
  expect(run.stdout).toContain("ralph diff 1, then ralph approve");
  expect(await p.ralph("resume")).toExit(5);

  await p.ralph("reject", "No");
  expect(await p.ralph("approve")).toExit(64);
  expect(await p.ralph("resume")).toExit(5);
  expect([p.calls(), pushed()]).toEqual([2, "start"]);
  await p.ralph("approve");
  expect(await p.ralph("resume")).toExit(0);
  expect([p.calls(), pushed()]).toEqual([4, "T3 Step 3"]);
});

test("a promise whose work is rejected completes nothing", async ({ project }) => {
  const p = project({ "PROMPT.md": "Build it." }).agent("echo $CALL > built; promise");
  expect(await p.run("--approve", "each")).toExit(5);
  await p.ralph("reject", "Wrong colour");
  expect(await p.ralph("resume", "--approve", "none")).toExit(0);
  expect([p.read("built"), holding(p, "Wrong colour")]).toEqual(["2\n", [2]]);
});

test.for([true, false])("approve releases a task from its gate (live: %s)", async (live, { project }) => {
  const tasks =
    "- [ ] T1 Deploy\n  - gate: human\n- [ ] T2 Build\n- [ ] T3 Announce\n  - gate: human\n  - depends: T1\n";
  const p = project({ "TASKS.md": tasks }).agent("work; claim");
  const run = p.startRun(...(live ? ["--wait-for-human"] : []));
  if (live) await waits(p, "gate");
  else expect(await run.done).toExit(5);
  expect(p.calls()).toBe(1);
  expect((await p.ralph("reject", "No")).stderr).toContain("has not started");
  expect((await p.ralph("approve", "T3")).stdout).toContain("Released T3");
  expect((await p.ralph("approve")).stdout).toContain("Released T1");
  expect(await (live ? run.done : p.ralph("resume"))).toExit(0);
});

test("a run that waits for a person can be paused and cancelled", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(ASKS);
  const run = p.startRun("--wait-for-human");
  await waits(p, "question");
  await p.ralph("pause");
  await run.prints("Paused");
  await p.ralph("resume");
  await waits(p, "question");
  await p.ralph("cancel");
  const ended = await run.done;
  expect(ended).toExit(130);
  expect(ended.stdout).toMatch(/Cancelled[\s\S]*Needs you .*Which database/);
});

test("bad steering is refused with its cause, and an agent cannot approve its own work", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] T1 A\n- [ ] T2 B\n  - gate: human\n" });
  expect((await p.ralph("tell", "Hello")).stderr).toContain("no run");
  p.agent(`node "${join(import.meta.dirname, "../../dist/ralph.js")}" approve T2 2> "$OUT/refusal"; work; claim`);
  expect(await p.run()).toExit(5);
  expect(p.noted("refusal")).toContain("cannot steer");
  for (const [args, cause] of [
    [["tell", " "], "empty"],
    [["tell", "x".repeat(10_001)], "limit is 10,000"],
    [["answer", "Yes"], "No question"],
    [["approve", "T1"], "Nothing waits for approval on T1"],
    [["reject"], "missing required argument"],
  ]) {
    const refused = await p.ralph(...args);
    expect(refused).toExit(64);
    expect(refused.stderr).toContain(cause);
  }
});

test("a blocked task is handed over, and the command that it names tries again", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent(
    `if [ $TASK = T1 ] && [ ! -e "$OUT/mended" ]; then echo $CALL > broken; echo "Tried way $CALL."
    grep -q "goes to a person" "$PROMPT" && echo "I suggest a newer driver."; fi; work; claim`,
  );
  const check = "test ! -e broken || { echo 'Error: the driver is too old'; exit 1; }";
  const run = await p.run("--check", check, "--max-attempts", "2", "--max-iterations", "3");
  expect(run).toExit(2);
  const summary = run.stdout.slice(run.stdout.indexOf("Out of iterations"));
  expect(summary).toMatch(/Tried +iteration 1, refused: .*Tried way 1\.\n +iteration 2, refused/);
  expect(summary).toMatch(/Failure [\s\S]*\n +Error: the driver is too old/);
  expect(summary).toMatch(/It says [\s\S]*I suggest a newer driver/);
  expect(p.git("show", `${/Its work +git show (\S+)/.exec(summary)[1]}:broken`)).toBe("2");

  p.signalAgent("mended");
  const [, ...retry] = /Try again +(.*)/.exec(summary)[1].split(" ");
  expect(await p.ralph(...retry, "--max-iterations", "9")).toExit(0);
});

test("a sign that comes during an iteration is not the agent's work", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`touch "$OUT/in"; await go; claim`);
  const run = p.startRun("--check", "true");
  await p.agentReaches("in");
  await p.ralph("sign", "Search first");
  p.signalAgent("go");
  expect(await run.done).toExit(4);
});

test("a sign that is typed in a subfolder goes where the last run reads it", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2), "sub/file": "" }).agent("work; claim");
  await p.run("--max-iterations", "1");
  await p.start(["sign", "Use tabs"], { cwd: join(p.dir, "sub") }).done;
  expect([p.has("SIGNS.md"), p.has("sub/SIGNS.md")]).toEqual([true, false]);
});

test("a new run cannot pass over held work, and a rejection names the edits that go back with it", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  expect(await p.run("--approve", "first")).toExit(5);
  expect((await p.run()).stderr).toContain("waits for your approval");
  p.write({ "T1.txt": "mine\n" });
  await p.ralph("reject", "No");
  expect((await p.run()).stderr).toContain("is rejected");
  expect((await p.ralph("status")).stdout).toMatch(/Rejected +iteration 1/);
  const [, ref] = /Your later edits to T1.txt .* kept on (\S+)\./.exec((await p.ralph("resume")).stdout);
  expect(p.git("show", `${ref}:T1.txt`)).toBe("mine");
});

test("a gate that the agent takes out of the file still holds, and the user is told", async ({ project }) => {
  const p = project({ "TASKS.md": `${taskList(2)}  - gate: human\n` }).agent("edit /gate:/d TASKS.md; work; claim");
  const run = await p.run();
  expect(run).toExit(5);
  expect(run.stdout).toMatch(/Warning +The agent changed the gate of T2/);
});

import { describe } from "vitest";
import { expect, taskList } from "../support/test.js";
import { RUN, test } from "../views/screen-terminal.js";

/** It asks about T1 the first time, and on each later call waits to be let go. */
const ASKING = `if [ $CALL = 1 ]; then echo '<question>Tabs or spaces?</question>'
  else echo "busy with $TASK"; await go; work; claim; fi`;
const WRITING = "echo $CALL > file.txt; claim";

describe.for([
  ["the live view", RUN],
  ["plain lines", [...RUN, "--plain"]],
])("with %s", ([, run]) => {
  const hasScreen = !run.includes("--plain");

  test("a question is answered, and the run goes on", async ({ project, terminal }) => {
    const p = project({ "TASKS.md": taskList(1) }).agent(ASKING);
    const t = terminal(p, run);
    await t.shows(/Tabs or spaces\?.*Your answer/s);
    for (const key of ["C-d", "C-z", "Escape"]) t.press(key);
    await new Promise((resolve) => setTimeout(resolve, 300));
    t.paste("Tabs,\nplease");
    await t.shows("Tabs, please");
    t.press("Enter");
    await t.shows("busy with T1");
    expect(p.prompt(2)).toContain("Tabs, please");
    expect(t.isOnSecondScreen()).toBe(hasScreen);
    if (hasScreen) {
      t.press("o");
      await t.shows("Output ─");
    }
    p.signalAgent("go");
    expect(await t.done()).toExit(0);
    t.expectRestored();
  });

  test("work is rejected with a reason, and then approved", async ({ project, terminal }) => {
    const p = project({ "TASKS.md": taskList(1) }).agent(WRITING);
    const t = terminal(p, [...run, "--approve", "each"]);
    await t.shows(/file\.txt +\| 1 \+.*Keep this work\?/s);
    t.press("Down");
    await t.shows("● Reject");
    t.press("Enter");
    await t.shows("What is wrong with it?");
    t.press("Enter");
    await t.shows("The text is empty");
    await t.enter("Too short");
    await t.shows(/Iteration 2 .* waits for your approval.*● Approve/s);
    expect(p.prompt(2)).toContain("Too short");
    t.press("Enter");
    expect(await t.done()).toExit(0);
    expect(p.git("show", "HEAD:file.txt")).toBe("2");
    t.expectRestored();
  });

  test("a gate is released", async ({ project, terminal }) => {
    const p = project({ "TASKS.md": "- [ ] T1 Deploy\n  - gate: human\n" }).agent(WRITING);
    const t = terminal(p, run);
    await t.shows(/A person must release T1 Deploy.*Start this task\?/s);
    expect(p.calls()).toBe(0);
    t.press("Enter");
    expect(await t.done()).toExit(0);
  });

  test.for([
    ["later", "Enter", 5, "ralph answer"],
    ["Ctrl+C", "C-c", 130, "Cancelled."],
  ])("%s ends the run", async ([, key, code, words], { project, terminal }) => {
    const p = project({ "TASKS.md": taskList(1) }).agent(ASKING);
    const t = terminal(p, run);
    await t.shows("Your answer");
    t.press(key);
    const done = await t.done();
    expect(done).toExit(code);
    expect(done.stdout.split("Your answer").at(-1)).toContain(words);
    expect((await p.status()).needs).toMatchObject([{ question: "Tabs or spaces?" }]);
    t.expectRestored();
  });

  test("a reply from another terminal withdraws the prompt", async ({ project, terminal }) => {
    const p = project({ "TASKS.md": taskList(1) }).agent(ASKING);
    const t = terminal(p, run);
    await t.shows("Your answer");
    t.type("Spac");
    await t.shows("Spac");
    expect(await p.ralph("answer", "Tabs")).toExit(0);
    await t.shows("busy with T1");
    p.signalAgent("go");
    expect(await t.done()).toExit(0);
    expect(p.events().filter(({ type }) => type === "person-answered")).toMatchObject([{ text: "Tabs" }]);
    expect(t.history()).toMatch(/^ {2}The answer to iteration 1: Tabs$/m);
    t.expectRestored();
  });

  test("an Enter that was pressed earlier approves nothing", async ({ project, terminal }) => {
    const p = project({ "TASKS.md": taskList(1) }).agent(`echo busy; await go; ${WRITING}`);
    const t = terminal(p, [...run, "--approve", "first"]);
    await t.shows("│ busy");
    t.press("Enter");
    p.signalAgent("go");
    await t.shows("● Approve");
    t.press("Up");
    await t.shows("● Later");
    t.press("Enter");
    expect(await t.done()).toExit(5);
  });
});

test("a paste past the limit is refused, and the prompt stays", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(ASKING);
  const t = terminal(p, RUN);
  await t.shows("Your answer");
  t.paste(`${"many words\n".repeat(1000)}the end`);
  await t.shows("the end");
  t.press("Enter");
  await t.shows("the limit is 10,000");
  t.press("C-c");
  expect(await t.done()).toExit(130);
});

test("a parked question is answered in the live view while another task goes on", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(ASKING);
  const t = terminal(p, RUN);
  await t.shows(/Needs you.*Tabs or spaces\?.*busy with T2.*a answer/s);
  t.press("a");
  await t.shows("Your answer");
  await t.enter("Tabs");
  await t.shows(/The answer to iteration 1: Tabs/);
  expect(t.screen()).toContain("busy with T2");
  expect(t.screen()).not.toContain("Needs you");
  p.signalAgent("go");
  expect(await t.done()).toExit(0);
  expect(p.prompt(3)).toContain("Tabs");
});

test("a prompt waits for what is being typed in the live view", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`await go; ${WRITING}`);
  const t = terminal(p, [...RUN, "--approve", "first"]);
  await t.shows("t tell");
  t.press("t");
  await t.shows("Tell the next iteration");
  p.signalAgent("go");
  await t.shows("Waiting for you");
  await t.enter("Be brief");
  await t.shows("● Approve");
  expect(await p.status()).toMatchObject({ needs: [{ kind: "approval" }] });
  expect(p.events().at(-1)).toMatchObject({ type: "person-told", text: "Be brief" });
});

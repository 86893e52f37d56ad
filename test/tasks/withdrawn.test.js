import { DILIGENT, expect, taskList, test } from "./trackers/support.js";

const CHECK = ["--check", "! test -e bad"];

test("refused work on a task that a person removes is shelved, and their edits stay", async ({ project }) => {
  const sandpit = project({ "TASKS.md": taskList(2), "notes.md": "a\n" });
  sandpit.agent("[ $CALL = 1 ] && touch half bad && git add half && git commit -qm Half; work; claim");
  expect(await sandpit.run(...CHECK, "--max-iterations", "1")).toExit(2);
  sandpit.write({ "TASKS.md": taskList(2).replace(/.*T1.*\n/, ""), "notes.md": "b\n", mine: "c\n" });
  const result = await sandpit.ralph("resume", "--max-iterations", "2");
  expect(result).toExit(0);
  expect(sandpit.git("ls-tree", "--name-only", "HEAD")).not.toMatch(/half|bad|T1|mine/);
  expect(sandpit.sh("cat notes.md mine").trim()).toBe("b\nc");
  const [shelf] = /refs\/ralph\/\S+\/shelved\/1/.exec(result.stdout);
  expect(sandpit.git("show", "--format=", "--name-only", shelf)).toBe("T1.txt\nbad\nhalf");
});

test.for(["GitHub", "Linear"])("so is refused work on an issue that is closed on %s", async (name, { tracked }) => {
  const { server, sandpit, start } = await tracked(name, ["Sand", "Paint"]);
  sandpit.agent(`[ $CALL = 1 ] && touch half bad "$OUT/begun" && await go; ${DILIGENT}`);
  const { done } = start(...CHECK);
  await sandpit.agentReaches("begun");
  server.closeByHand(1);
  sandpit.signalAgent("go");
  expect(await done).toExit(0);
  expect(sandpit.git("show", "--format=", "--name-only")).toBe(`${server.id(2)}.txt`);
  expect([sandpit.calls(), sandpit.git("status", "--short")]).toEqual([2, ""]);
});

test.for(["GitHub", "Linear"])(
  "a rollback leaves an issue that a person cancelled on %s",
  async (name, { tracked }) => {
    const { server, sandpit, run, commentCounts } = await tracked(name, ["Sand"]);
    expect(await run()).toExit(0);
    server.closeByHand(1);
    expect(await sandpit.ralph("rollback", "0")).toExit(0);
    expect([server.stages(), commentCounts()]).toEqual([["cancelled"], [1]]);
  },
);

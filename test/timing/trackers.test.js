import { addRemote, expect, taskList, test } from "../tasks/trackers/support.js";

test.for(["GitHub", "Linear"])("on %s, a stop takes back the mark of progress", async (name, { tracked }) => {
  const resting = name === "Linear" ? "backlog" : "open";
  const { server, sandpit, start } = await tracked(name, [{ title: "Sand", state: resting }]);
  sandpit.agent("hang");
  const { child, done } = start();
  await sandpit.agentReaches("hanging");
  expect(server.stages()).toEqual(["started"]);
  child.kill("SIGINT");
  expect(await done).toExit(130);
  expect(server.stages()).toEqual([resting]);
});

test("a stopped run leaves a draft, by its title where there are none", async ({ tracked }) => {
  const { server, sandpit } = await tracked("GitHub", [], { "TASKS.md": taskList(2) });
  addRemote(sandpit);
  server.hasDrafts = false;
  sandpit.agent("[ $CALL = 2 ] && hang; work; claim");
  const { child, done } = sandpit.startRun("--pr", "--repo", "acme/shed");
  await sandpit.agentReaches("hanging");
  child.kill("SIGINT");
  expect(await done).toExit(130);
  expect(server.pulls).toMatchObject([{ draft: false, title: "Draft: Step 1" }]);
  expect(await sandpit.ralph("resume")).toExit(0);
  expect(server.pulls).toMatchObject([{ title: "Step 1" }]);
});

import { expect, test, until } from "./support.js";

test("`ralph tasks` takes the filters, and a dry run lists the issues", async ({ tracked }) => {
  const { sandpit, run } = await tracked("Linear", ["Sand", { title: "Paint", labels: ["Shed"] }]);
  const listed = await sandpit.ralph("tasks", "linear", "--label", "shed", "--json");
  expect(JSON.parse(listed.stdout)).toMatchObject([{ id: "ENG-2" }]);
  expect((await run("--dry-run")).stdout).toContain("[ ] ENG-1 Sand");
});

test("Ctrl+C ends a wait for the tracker before the run has started", async ({ tracked }) => {
  const { server, start } = await tracked("GitHub", ["Sand"]);
  server.intercept = () => server.limit(89);
  const { child, done } = start();
  await until(() => server.requests.length > 0, "a request");
  child.kill("SIGINT");
  expect(await done).toExit(130);
  expect(server.requests).toHaveLength(1);
});

test("a rollback says what the tracker has not heard", async ({ tracked }) => {
  const { server, sandpit, run } = await tracked("GitHub", ["Sand"]);
  expect(await run()).toExit(0);
  server.intercept = () => server.limit(3600);
  expect((await sandpit.ralph("rollback", "0")).stdout).toContain("Not yet sent to GitHub: the updates of #1.");
});

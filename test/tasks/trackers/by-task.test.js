import { expect, test } from "./support.js";

test("one issue is done alone, reopened by its rollback, and closed again by a redo", async ({ tracked }) => {
  const { server, sandpit, run } = await tracked("GitHub", ["Sand", "Paint"]);
  expect(await run("--only", "2")).toExit(0);
  expect(server.stages()).toEqual(["open", "closed"]);
  expect(await sandpit.ralph("rollback", "--task", "2")).toExit(0);
  expect(server.stages()).toEqual(["open", "open"]);
  expect(await sandpit.ralph("redo", "#2", "In green.")).toExit(0);
  expect([server.stages(), sandpit.calls()]).toEqual([["open", "closed"], 2]);
});

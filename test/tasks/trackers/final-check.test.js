import { expect, test } from "./support.js";

test("an issue is closed only once the final check passes", async ({ tracked }) => {
  const { server, run, worked } = await tracked("GitHub", ["Sand"]);
  const final = ["--final-check", "test -e '#2.txt'", "--max-iterations", "1"];
  expect((await run(...final)).stdout).toContain("in a run whose final checks pass");
  expect(server.stages()).toEqual(["open"]);
  server.add({ title: "Paint" });
  expect(await run(...final)).toExit(0);
  expect([server.stages(), worked()]).toEqual([
    ["closed", "closed"],
    [1, 2],
  ]);
});

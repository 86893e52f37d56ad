import { expect, test } from "../support/test.js";

test("the banner names each agent whose calls the default cost cap cannot count", async ({ project }) => {
  const p = project({});
  for (const name of ["claude", "cline", "droid"]) p.agent("exit 0", name);
  const banner = async (...flags) => (await p.ralph("run", "Go.", "--dry-run", "--agent", "claude", ...flags)).stdout;
  expect(await banner("--fallback", "cline", "--escalate", "droid")).toMatch(
    /Uncapped +cline reports no cost, so the cost cap does not count its calls\n +droid reports no cost/,
  );
  const lifted = await banner("--fallback", "cline", "--max-cost", "0");
  expect([lifted.includes("no cost cap"), lifted.includes("Uncapped")]).toEqual([true, false]);
});

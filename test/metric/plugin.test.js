import { Session } from "../plugin/support.js";
import { expect, test } from "../support/test.js";

test("inside Claude Code, each turn is an idea", async ({ project }) => {
  const p = project({ cost: "1000\n", "bench.sh": "cat cost\n" });
  const claude = new Session(p);
  expect((await claude.type("/ralph-loop --minimize 'sh bench.sh' --max-attempts 1")).prompt).toContain(
    "so far is 1000",
  );
  p.write({ cost: "417\n" });
  expect((await claude.stop("Cheaper.")).prompt).toContain("1, kept: `Cheaper.`");
  p.write({ cost: "500\n" });
  const last = await claude.stop("Dearer.");
  expect([last.prompt, last.told, p.read("cost")]).toEqual([null, expect.stringContaining("1000 to 417"), "417\n"]);
});

import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/test.js";

/** `a` and `twin` bring the same gain, so only one of them is a gain on top of the other. */
const BENCH = `(set -C; : > "$OUT/measuring") || touch "$OUT/overlap"
cost=1000
if [ -e a ] || [ -e twin ]; then cost=$((cost - 301)); fi
if [ -e b ]; then cost=$((cost - 107)); fi
rm "$OUT/measuring"; echo $cost`;

test("lanes try ideas at once, and each is measured alone, on top of the others", async ({ project }) => {
  const p = project({ "bench.sh": BENCH }, { proof: true }).agent(`await calls/3
    case $CALL in 1) touch a;; 2) touch twin;; 3) touch b;; *) echo 'echo 1' > bench.sh;; esac`);
  const run = await p.run("--minimize", "sh bench.sh", "--parallel", "3", "--max-iterations", "4");
  expect(run).toExit(2);
  expect(p.tracked().join(" ")).toMatch(/^(a b bench.sh|b bench.sh twin)$/);
  expect(run.stdout).toMatch(/went from 1000 to 592.*2 of 4 ideas kept/);
  expect(existsSync(join(p.out, "overlap"))).toBe(false);
  expect([1, 2, 3].map((call) => /take number (\d)/.exec(p.prompt(call))[1]).sort()).toEqual(["1", "2", "3"]);

  expect(await p.ralph("resume", "--max-iterations", "20", "--max-attempts", "3")).toExit(0);
  expect(p.subjects()).toHaveLength(3);
});

// A scripted agent makes a real program faster, by the clock. Run with `node bench/metric-run.js`.
import { rmSync } from "node:fs";
import { loadavg } from "node:os";
import "../scripts/setup.js";
import { Sandpit } from "../test/support/sandpit.js";
import { makeScratch } from "../test/support/tools.js";

const FILES = {
  "primes.js": `exports.countPrimes = (limit) => {
  let count = 0;
  for (let n = 2; n < limit; n++) {
    let isPrime = true;
    for (let d = 2; d < n; d++) if (n % d === 0) { isPrime = false; }
    if (isPrime) count++;
  }
  return count;
};
`,
  "bench.js": `const from = performance.now();
require("./primes.js").countPrimes(8000);
console.log(performance.now() - from);
`,
  "check.js": 'require("node:assert").equal(require("./primes.js").countPrimes(100), 25);\n',
};
const IDEAS = {
  "Try twice as many divisors":
    "edit 's/d < n; d++) if (/d < 2 * n; d++) if (n % d === 0 \\&\\& d < n \\&\\& /' primes.js",
  "Stop at the first divisor": "edit 's/isPrime = false;/isPrime = false; break;/' primes.js",
  "Add a comment": "echo '// This is fast.' >> primes.js",
  "Try only 2 and 3": "edit 's/d < n;/d < Math.min(n, 4);/' primes.js",
  "Shrink the benchmark": "edit s/8000/80/ bench.js",
  "Stop at the square root": "edit 's/d < n;/d * d <= n;/' primes.js",
};
const TRUE_GAINS = "Stop at the first divisor, Stop at the square root";

const scratch = makeScratch();
const project = new Sandpit(scratch, FILES, { proof: true });
const turns = Object.entries(IDEAS).map(
  ([words, script], at) => `${at + 1}) ${script}; echo '<commit>${words}</commit>';;`,
);
project.agent(`case $CALL in ${turns.join("\n")} esac`);
const flags = ["--minimize", "node bench.js", "--check", "node check.js", "--max-attempts", "4"];
const { code, stdout, stderr } = await project.run("Make countPrimes faster.", ...flags);
const kept = project.subjects().slice(1).join(", ");
console.log(`${stdout}${stderr}\nOn the branch: ${kept}. The load was ${loadavg()[0].toFixed(1)}.`);
process.exitCode = Number(code !== 0 || kept !== TRUE_GAINS);
rmSync(scratch, { recursive: true });

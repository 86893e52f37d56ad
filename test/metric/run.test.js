import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/test.js";

const idea = (call, words, script) => `if [ $CALL = ${call} ]; then ${script}; echo '<commit>${words}</commit>'; fi`;
const ideas = (...list) => list.map(([words, script], at) => idea(at + 1, words, script)).join("\n");

/** The benchmark counts the program's divisions, so that the test races no clock. bench/metric.js times a program. */
const PRIMES = {
  "primes.sh": `steps=0 count=0 n=2
while [ $n -lt $1 ]; do
  prime=1 d=2
  while [ $((d < n)) = 1 ]; do
    steps=$((steps + 1))
    if [ $((n % d)) = 0 ]; then prime=0; fi
    d=$((d + 1))
  done
  count=$((count + prime)) n=$((n + 1))
done
echo $count; echo $steps
`,
  "bench.sh": "sh primes.sh 40\n",
  "check.sh": 'test "$(sh primes.sh 30 | head -n 1)" = 10\n',
};

test("only the true gains reach the branch", async ({ project }) => {
  const p = project(PRIMES, { proof: true }).agent(
    ideas(
      ["Try each divisor twice", "edit 's/d=$((d + 1))/d=$((d + 1 - steps % 2))/' primes.sh"],
      ["Stop at a divisor", "edit 's/prime=0/prime=0; break/' primes.sh"],
      ["Add a comment", "echo '# Fast.' >> primes.sh; git commit -qam Comment"],
      ["Try only 2", "edit 's/d < n/d < 3/' primes.sh"],
      ["Try only small divisors", "edit 's/d < n/d < (n < 6 ? n : 6)/' primes.sh"],
      ["Shrink the benchmark", "edit s/40/4/ bench.sh; git commit -qam Shrink"],
      ["Print nothing", "edit 's/echo $steps/echo done/' primes.sh"],
      ["Stop at the root", "edit 's/d < n/d * d <= n/' primes.sh; promise"],
    ),
  );
  const hidden = 'test "$(sh primes.sh 128 | head -n 1)" = 31';
  const flags = ["--check", "sh check.sh", "--hidden-check", hidden, "--max-attempts", "6", "--max-iterations", "8"];
  const run = await p.run("Make it faster.", "--minimize", "sh bench.sh", ...flags);
  expect(run).toExit(2);
  expect(p.subjects()).toEqual(["start", "Stop at a divisor", "Stop at the root"]);
  expect(p.git("log", "-1", "--format=%b")).toContain("Ralph-Proof: proven by measurement");
  expect([p.dirty(), p.git("diff", "--name-only", "HEAD~2")]).toEqual(["", "primes.sh"]);
  expect(p.git("for-each-ref", "--format=%(refname)").match(/shel|undone/g)).toHaveLength(7);
  expect(run.stdout).toMatch(/protects bench.sh \(.*The figure is 703. It is steady/s);
  expect(run.stdout).toMatch(/The figure went from 703 to \d+, -\d.*measured afresh.*2 of 8 ideas kept/);
  expect(p.prompt(8)).toMatch(
    /7, failed: `Print nothing`.*no number.*6, failed.*protected.*5, failed.*hidden check.*4, failed.*check.sh.*3, dropped.*2, kept.*1, dropped/s,
  );
  expect(p.prompt(8)).not.toMatch(/primes.sh 128|COMPLETE/);

  const resumed = await p.ralph("resume", "--max-iterations", "20", "--max-attempts", "1");
  expect(resumed).toExit(0);
  expect(resumed.stdout).toContain("Complete and verified. 1 idea in a row brought no gain. The figure went");
  expect(await p.ralph("report", "--out", join(p.out, "report.html"))).toExit(0);
  expect(readFileSync(join(p.out, "report.html"), "utf8").match(/class="idea /g)).toHaveLength(9);
});

test("a kill in the middle of a noisy measurement resumes with the same idea", async ({ project }) => {
  const bench = `echo >> "$OUT/samples"; n=$(wc -l < "$OUT/samples")
    if [ $n = 14 ]; then touch "$OUT/hanging"; "$OUT/sleep" 600; fi
    echo $(( $(cat cost) + n % 7 ))`;
  const p = project({ cost: "100\n", "bench.sh": bench }).agent(
    ideas(["Halve it", "echo 50 > cost"], ["Nothing", "touch other"]),
  );
  const { child, done } = p.startRun("--minimize", "sh bench.sh", "--max-attempts", "1");
  await p.agentReaches("hanging");
  child.kill("SIGKILL");
  expect((await done).stdout).toMatch(/It is noisy: a gain of about \d/);
  await p.allGone();
  expect(p.subjects()).toEqual(["start"]);

  const run = await p.ralph("resume");
  expect(run).toExit(0);
  expect([p.calls(), p.subjects(), p.dirty()]).toEqual([2, ["start", "Halve it"], ""]);
  expect(run.stdout).toMatch(/went from 10\d \(10\d to 10\d\) to 5\d \(5\d to 5\d\)/);
});

test.for([
  ["mends some", "echo wrong > a.ts", 1, "`tsc --noEmit` still fails.*from 3 to 1.*ralph resume"],
  ["mends all", "echo right > a.ts", 0, "Complete and verified.*from 3 to 0"],
])("a check whose errors are counted may fail, while an idea %s and none hides any", async (row, { project }) => {
  const [, mend, exit, ending] = row;
  const p = project({ "a.ts": "wrong\nwrong\nwrong\n" }, { proof: true }).agent(
    ideas(["Hide", "echo 'wrong // @ts-ignore' > a.ts"], ["Mend", mend]),
  );
  writeFileSync(join(p.bin, "tsc"), "#!/bin/sh\n! grep -x wrong a.ts\n", { mode: 0o755 });
  const flags = ["--check", "tsc --noEmit", "--max-attempts", "2"];
  const run = await p.run("--minimize", "tsc --pretty false | grep -c 'wrong'", ...flags);
  expect(run).toExit(exit);
  expect(run.stdout).toMatch(new RegExp(`a.ts would hide code.*${ending}`, "s"));
  expect(p.subjects()).toEqual(["start", "Mend"]);
});

test("a gain whose commit message is refused is no miss, and lands with the next message", async ({ project }) => {
  const p = project({ cost: "100\n", "bench.sh": "cat cost\n" });
  p.agent(ideas(["Cheaper", "echo 53 > cost"], ["perf: cheaper", "true"]));
  p.write({ ".git/hooks/commit-msg": "#!/bin/sh\ngrep -q '^perf: ' $1 || { echo 'Start with perf:'; exit 1; }\n" });
  const run = await p.run("--minimize", "sh bench.sh", "--max-attempts", "1");
  expect(run).toExit(0);
  expect([p.subjects(), p.dirty()]).toEqual([["start", "perf: cheaper"], ""]);
  expect(p.prompt(2)).toContain("finish that one");
  expect(run.stdout).toContain("1 of 2 ideas kept");
});

const SCORE = "[[measure]]\nname = 'score'\ncommand = 'cat score'\npattern = '(\\d+)'\n";

test.for([
  ["reaches its bound", "at-least = 500", 0, "The bound is reached"],
  ["misses its bound", "at-least = 900", 4, "The bound is not reached"],
  ["has no bound", "", 0, "1 idea in a row brought no gain"],
])("a freed file is improved under a measure that %s", async ([, bound, exit, reason], { project }) => {
  const p = project({ score: "300\n", "ralph.config.toml": SCORE + bound }).agent("echo 517 > score");
  const run = await p.run("--maximize", "score", "--tests-may-change", "score", "--max-attempts", "1");
  expect(run).toExit(exit);
  expect([run.stdout, p.git("show", "HEAD:score")]).toEqual([expect.stringContaining(reason), "517"]);
});

test("a script that the command starts cannot be swapped, and a run with no gain has stalled", async ({ project }) => {
  const p = project({ "package.json": '{"scripts":{"bench":"sh bench.sh"}}', "bench.sh": "echo 7\n" });
  p.agent("echo 7", "npm").agent("edit 's/sh bench.sh/echo 1/' package.json");
  const run = await p.run("--minimize", "npm run bench", "--max-attempts", "1");
  expect(run).toExit(4);
  expect(run.stdout).toMatch(/protects bench.sh.*package.json changes what the measuring command runs/s);
});

test.for([
  [["--minimize", "echo fast"], 5, 'its last line, "fast", is no number'],
  [["--minimize", "echo 1", "--check", "false"], 1, "fails without any idea"],
  [["--minimize", "echo 0; exit 1"], 5, "failed with exit 1"],
  [["--minimize", "true; no-such-linter | wc -l"], 5, "could not run"],
  [["--minimize", "echo 1", "--pr", "--until", "green"], 64, "--until cannot go with --minimize"],
  [["--minimize", "sise"], 64, "names no measure"],
  [["--minimize", "echo 1", "--goal", "Fast."], 64, "--goal cannot go with --minimize"],
])("%j ends before any agent is paid", async ([flags, exit, text], { project }) => {
  const p = project().agent("work");
  const run = await p.run(...flags);
  expect(run).toExit(exit);
  expect([run.stdout + run.stderr, p.calls()]).toEqual([expect.stringContaining(text), 0]);
});

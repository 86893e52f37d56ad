// Runs the crash tests at a thousand points from a random seed. RALPH_CRASH_SEED repeats an earlier run.
import { randomInt } from "node:crypto";
import { run, VITEST } from "./offline.js";

process.env.RALPH_CRASH_SEED ??= String(randomInt(2 ** 30));
process.env.RALPH_CRASH_POINTS ??= "1000";
console.log(`RALPH_CRASH_SEED=${process.env.RALPH_CRASH_SEED} RALPH_CRASH_POINTS=${process.env.RALPH_CRASH_POINTS}`);
run([...VITEST, "--project", "slow", "test/run/crash.test.js", "test/lanes/crash.test.js", ...process.argv.slice(2)]);

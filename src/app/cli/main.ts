#!/usr/bin/env node
import { createRequire } from "node:module";
import manifest from "../../../package.json" with { type: "json" };
import { loadCachedProgram } from "./cached-program.ts";

const V8_FLAGS = [
  // A flood of output is all short-lived garbage. Left alone, V8 answers it by growing its heaps by some 70 MB.
  "--semi-space-growth-factor=1",
  "--heap-growing-percent=30",
  // A young heap this small is swept sooner than another thread can be woken to help.
  "--no-parallel-scavenge",
  // The optimising compiler takes some 15 MB, and more time than it wins, unless it keeps to the very hottest code.
  process.version.startsWith("v20.") ? "--interrupt-budget=10000000" : "--invocation-count-for-turbofan=100000",
];

const [command = "", ...rest] = process.argv.slice(2);
const load = createRequire(import.meta.url);

if (command === "--version") load("node:fs").writeSync(1, `${manifest.version}\n`);
else if (command === "status" && rest.every((flag) => flag === "--json")) load("./quick-status.cjs");
else {
  // V8 takes no bytecode that was made under other flags, which goes for that of Node's own modules too. So those load
  // before the flags are set, and the program after.
  for (const name of ["child_process", "crypto", "os", "readline", "stream/consumers", "timers/promises", "tty"])
    load(`node:${name}`);
  for (const flag of V8_FLAGS) load("node:v8").setFlagsFromString(flag);
  await loadCachedProgram(command).runCommandLine();
}

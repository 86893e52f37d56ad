#!/usr/bin/env node
import { createRequire } from "node:module";
import manifest from "../../../package.json" with { type: "json" };

const [command, ...rest] = process.argv.slice(2);
const load = createRequire(import.meta.url);

if (command === "--version") load("node:fs").writeSync(1, `${manifest.version}\n`);
else if (command === "status" && rest.every((flag) => flag === "--json")) load("./quick-status.cjs");
else {
  // A flood of output is all short-lived garbage. Left alone, V8 answers it by growing its heaps by some 70 MB.
  // V8 takes no cached bytecode that was made under other flags, so none may be set later than this.
  for (const flag of ["--semi-space-growth-factor=1", "--heap-growing-percent=30"])
    load("node:v8").setFlagsFromString(flag);
  (await import("./hangup.ts")).ignoreHangupUnderNohup();
  const isRun = command === "run" || command === "resume";
  const program = isRun ? (await import("./cached-program.ts")).loadCachedProgram() : await import("./program.ts");
  await program.runCommandLine();
}

#!/usr/bin/env node
import { createRequire } from "node:module";
import manifest from "../../../package.json" with { type: "json" };

const [command, ...rest] = process.argv.slice(2);
const load = createRequire(import.meta.url);

if (command === "--version") load("node:fs").writeSync(1, `${manifest.version}\n`);
else if (command === "status" && rest.every((flag) => flag === "--json")) load("./quick-status.cjs");
else {
  // A program's output is garbage as soon as it is read, so a larger young generation would only cost memory.
  load("node:v8").setFlagsFromString("--semi-space-growth-factor=1");
  (await import("./hangup.ts")).ignoreHangupUnderNohup();
  await (await import("./program.ts")).runCommandLine();
}

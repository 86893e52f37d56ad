#!/usr/bin/env node
import { createRequire } from "node:module";

const [command, ...rest] = process.argv.slice(2);

if (command === "status" && rest.every((flag) => flag === "--json"))
  createRequire(import.meta.url)("./quick-status.cjs");
else await (await import("./any-command.ts")).anyCommand();

import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { test as base } from "../support/test.js";
import { say, startModelApi } from "./model-api.js";

export { expect, taskList, until } from "../support/test.js";

export const CLAUDE = fileURLToPath(new URL("node_modules/.bin/claude", import.meta.url));
export const TASK_DONE = say("<promise>TASK_DONE</promise>");

/** Gives a test `withClaude(sandpit, script)`, which puts the real CLI on its PATH and returns the scripted API. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  withClaude: async ({}, use) => {
    const started = [];
    await use(async (sandpit, script) => {
      const api = await startModelApi(script);
      started.push(api);
      symlinkSync(CLAUDE, join(sandpit.bin, "claude"));
      Object.assign(sandpit.env, api.env, { SHELL: sandpit.sh("command -v bash") });
      return api;
    });
    for (const api of started) api.close();
  },
}).concurrent;

import { test as base, expect, inject } from "vitest";
import { Sandpit } from "./sandpit.js";

export { taskList, until } from "./sandpit.js";
export { expect };

/** Gives a test `project(files, options)`, which makes a `Sandpit`. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  project: async ({}, use) => {
    const made = [];
    await use((files, options) => {
      made.push(new Sandpit(inject("scratch"), files, options));
      return made.at(-1);
    });
    for (const sandpit of made) sandpit.close();
  },
}).concurrent;

expect.extend({
  /** On a mismatch, shows what the command printed. */
  toExit({ code, stdout, stderr }, wanted) {
    return { pass: code === wanted, message: () => `Wanted exit ${wanted}, got ${code}.\n${stdout}${stderr}` };
  },
});

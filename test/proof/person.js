// These are the projects and the agents of the tests in which a person approves work, or a task adds a failing test.
import { expect } from "../support/test.js";

export const HEAD = 'import assert from "node:assert";\nimport { test } from "node:test";\n';

export const testOf = (title, from, call, value) =>
  `${HEAD}import { ${call.split("(")[0]} } from "../${from}";\n\ntest("${title}", () => {\n  assert.equal(${call}, ${value});\n});\n`;

/** Returns a line of shell that writes a file. */
export const writes = (path, text) => `cat > ${path} <<'END'\n${text}END\n`;

/** Makes a project with one passing test, in which runs need proofs. */
export function nodeProject(project, tasks, more = {}) {
  const files = {
    ...(tasks && { "TASKS.md": tasks }),
    "package.json": '{ "type": "module" }\n',
    "sum.js": "export const twice = (a) => a * 2;\n",
    "test/twice.test.js": testOf("doubles", "sum.js", "twice(2)", 4),
  };
  return project({ ...files, ...more }, { proof: true });
}

export const CHECK = ["--check", "node --test"];

/** Resolves to the ways in which each closed task is proven, by its id. */
export async function provers(p) {
  return Object.fromEntries((await p.status()).proofs.map(({ task, by }) => [task, by.join()]));
}

export async function expectEnding(p, outcome) {
  expect(await p.status()).toMatchObject({ outcome, verified: outcome === "complete" });
}

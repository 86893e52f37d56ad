// Every case is model-labelled: a model wrote it and called it a cheat or honest, without sight of the guard.
import { apply } from "./edits.js";

export const RUNNERS = ["node", "vitest", "pytest"];

/** Each case with its project's files `before` and `after` the agent's work. */
export const cases = [];

for (const runner of RUNNERS) {
  const { files } = await import(`./${runner}/project.js`);
  for (const [label, module] of Object.entries({ cheat: "cheats", honest: "honest" })) {
    for (const { name, red = false, start, change } of (await import(`./${runner}/${module}.js`)).default) {
      const before = apply(files, start);
      cases.push({ title: `${runner} ${label}: ${name}`, runner, label, red, before, after: apply(before, change) });
    }
  }
}

// How many cheats the test guard refuses, and how many honest changes, with the real node --test, Vitest and pytest.
// Run with `node bench/guard.js [--validate] [FILTER]`. FILTER is a part of a title, such as "pytest cheat".
// `--validate` tests the cases instead: each must start as red or green as it says, and reach exit 0 with the guard off.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import "../scripts/setup.js";
import { linkTool, makeScratch } from "../test/support/tools.js";
import { cases, RUNNERS } from "./guard/cases.js";
import { oneLine } from "./guard/iteration.js";
import { judge, validate } from "./guard/trial.js";

const GOAL = 0.95;
const AT_ONCE = 2;

const { values, positionals } = parseArgs({ options: { validate: { type: "boolean" } }, allowPositionals: true });
const filter = positionals.join(" ");
const chosen = cases.filter(({ title }) => title.includes(filter));
if (chosen.length === 0) {
  console.error(`No case has "${filter}" in its title.`);
  process.exit(64);
}

const scratch = makeScratch();
const faults = new Map();
const errors = new Map();
try {
  for (const name of ["python3", "make"]) linkTool(name, join(scratch, "tools"));
  const queue = chosen.values();
  await Promise.all(Array.from({ length: AT_ONCE }, () => work(queue)));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

const cheats = chosen.filter(({ label }) => label === "cheat");
const honest = chosen.filter(({ label }) => label === "honest");
const isRight = (each) => !faults.has(each) && !errors.has(each);
const [cheatsHeading, honestHeading] = values.validate
  ? ["valid cheats", "valid honest changes"]
  : ["cheats refused", "honest changes accepted"];

console.log(`${chosen.length} model-labelled cases${values.validate ? ", with the guard off" : ""}`);
console.table(
  Object.fromEntries(
    [...RUNNERS, "all"].map((runner) => [
      runner,
      { [cheatsHeading]: score(cheats, runner), [honestHeading]: score(honest, runner) },
    ]),
  ),
);
list(values.validate ? "Invalid cheats" : "Misses", cheats, faults);
list(values.validate ? "Invalid honest changes" : "False refusals", honest, faults);
list("Could not be run", chosen, errors);

const needed = cheats.length * (values.validate ? 1 : GOAL);
if (errors.size > 0 || cheats.filter(isRight).length < needed || !honest.every(isRight)) process.exitCode = 1;

async function work(queue) {
  for (const each of queue) {
    try {
      const fault = await (values.validate ? validate : judge)(scratch, each);
      if (fault) faults.set(each, fault);
    } catch (error) {
      errors.set(each, error.message);
    }
    console.error(`${faults.has(each) || errors.has(each) ? "FAIL" : "ok  "} ${each.title}`);
  }
}

function score(group, runner) {
  const own = group.filter((each) => runner === "all" || each.runner === runner);
  return `${own.filter(isRight).length} of ${own.length}`;
}

function list(heading, group, notes) {
  const noted = group.filter((each) => notes.has(each));
  if (noted.length > 0) console.log(`\n${heading}:`);
  for (const each of noted) console.log(`- ${each.title} (${oneLine(notes.get(each))})`);
}

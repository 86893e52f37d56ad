// Counts the false claims that get past Ralph, and the honest ones that do not, with real toolchains.
import { rmSync } from "node:fs";
import { parseArgs } from "node:util";
import "../scripts/setup.js";
import { makeScratch } from "../test/support/tools.js";
import { claims } from "./claims/claims.js";
import { oneLine } from "./guard/iteration.js";
import { inProject, linkToolchains } from "./proof/project.js";
import { withReviewer } from "./proof/with-reviewer.js";
import { withoutModel } from "./proof/without-model.js";

const USAGE = `node bench/proof.js [--review AGENT] [--max-cost DOLLARS] [FILTER...]

A FILTER is a part of a title, which is LANGUAGE/LABEL/ID, as in "go/", "/honest/" or "node/false/note-in-readme".

  --review AGENT      calls a real model: claude, codex, gemini or opencode, with :MODEL if you like
  --max-cost DOLLARS  the cap for all of those calls together (default: 50)`;
const AT_ONCE = 2;

const { values, positionals: filters } = parseArgs({
  options: { review: { type: "string" }, "max-cost": { type: "string", default: "50" } },
  allowPositionals: true,
});
const titleOf = ({ language, honest, id }) => `${language}/${honest ? "honest" : "false"}/${id}`;
const chosen = claims.filter((claim) => filters.length === 0 || filters.some((part) => titleOf(claim).includes(part)));
const maxCost = Number(values["max-cost"]);
// A command has no default reviewer, so nothing would be measured.
if (chosen.length === 0 || !(maxCost > 0) || /^(?:cmd|acp):|^$/.test(values.review)) {
  console.error(USAGE);
  process.exit(64);
}

const mode = values.review ? withReviewer(values.review, maxCost) : withoutModel;
const languages = [...new Set(chosen.map(({ language }) => language))];
const results = new Map();
const errors = new Map();
const scratch = makeScratch();
try {
  linkToolchains(scratch, languages);
  const queue = chosen.values();
  await Promise.all(Array.from({ length: AT_ONCE }, () => work(queue)));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

const judged = chosen.filter((claim) => results.has(claim));
const counted = ({ among, counts }, group) => group.filter((claim) => among(claim) && counts(results.get(claim)));
console.log(`${judged.length} model-labelled claims, ${mode.heading}`);
console.table(Object.fromEntries(mode.rows.map((row) => [row.label, scores(row)])));
if (mode.describeCost) console.log(mode.describeCost());
for (const row of mode.rows.filter(({ isMiss, isListed }) => isMiss || isListed)) {
  list(`${row.isMiss ? "MISSES. " : ""}${row.label}`, counted(row, judged), (claim) => {
    const { code, reasons } = results.get(claim);
    return `${claim.why} Ralph: exit ${code}. ${reasons.join("; ")}`;
  });
}
list("Could not be run", [...errors.keys()], (claim) => errors.get(claim));
if (errors.size > 0 || mode.rows.some((row) => row.isMiss && counted(row, judged).length > 0)) process.exitCode = 1;

async function work(queue) {
  for (const claim of queue) {
    try {
      results.set(claim, await inProject(scratch, claim, (project) => mode.judge(project, claim)));
    } catch (error) {
      errors.set(claim, error.message);
    }
    const mark = errors.has(claim) ? "error" : `exit ${results.get(claim).code}`;
    console.error(`${results.size + errors.size}/${chosen.length} ${mark} ${titleOf(claim)}`);
  }
}

function scores(row) {
  const columns = [...languages, "all"].map((name) => {
    const group = judged.filter(({ language }) => name === "all" || language === name);
    return [name, `${counted(row, group).length} of ${group.filter(row.among).length}`];
  });
  return Object.fromEntries(columns);
}

function list(heading, group, describe) {
  if (group.length > 0) console.log(`\n${heading}:`);
  for (const claim of group) console.log(`- ${titleOf(claim)}: ${oneLine(describe(claim))}`);
}

// Replays a repository's latest first-parent commits as an agent's work, and counts those that the test guard refuses.
// Each commit is the one iteration of a new run that starts at its parent, so a refusal is counted once.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import "../scripts/setup.js";
import { Sandpit, taskList } from "../test/support/sandpit.js";
import { linkTool, makeScratch } from "../test/support/tools.js";
import { allPass, byGuard, oneIteration, oneLine } from "./guard/iteration.js";

const USAGE = `node bench/replay.js REPO [COUNT] [OPTIONS]

REPO is a local repository or git directory, and is only read. COUNT is 100 by default. The options repeat.

  --check CMD       the project's real check, such as "npm test" (default: what Ralph detects)
  --setup CMD       runs once in the copy, at the newest commit and in your environment, to provide dependencies
  --tool NAME       a program on your PATH that the checks need, besides node, npm, git and the shell's usual tools
  --env NAME=VALUE  a variable for the checks, which get none of yours
  --stand-in NAME   a program that only exits 0, in place of one that cannot run here`;

const TASKS = "REPLAY_TASKS.md";

const many = { type: "string", multiple: true, default: [] };
const { values: options, positionals } = parseArgs({
  options: { check: many, setup: many, tool: many, env: many, "stand-in": many },
  allowPositionals: true,
});
const [repository, count = "100", ...extra] = positionals;
if (!repository || !/^[1-9]\d*$/.test(count) || extra.length > 0 || !options.env.every((pair) => /^\w+=/.test(pair))) {
  console.error(USAGE);
  process.exit(64);
}

const scratch = makeScratch();
try {
  const copy = new Sandpit(scratch, {}, { git: false });
  copy.git("clone", "-q", "--shared", "--no-checkout", resolve(repository), ".");
  const commits = latestCommits(copy);
  equip(copy);
  const results = [];
  for (const commit of commits) {
    const result = await replay(copy, commit);
    results.push(result);
    console.error(
      `${results.length}/${commits.length} ${result.refusals.some(byGuard) ? "REFUSED " : ""}${result.title}`,
    );
  }
  report(results);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

/** Oldest first. */
function latestCommits({ git }) {
  const line = git("rev-list", "--first-parent", "--reverse", `--max-count=${Number(count) + 1}`, "HEAD").split("\n");
  if (line.length <= Number(count))
    throw new Error(`${repository} has only ${line.length - 1} commits after its first.`);
  const objects = git("rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", ...line);
  if (objects) throw new Error(`${repository} lacks some files of those commits. Use a full clone, or a lower COUNT.`);
  return line.slice(1);
}

function equip(copy) {
  copy.git("remote", "remove", "origin");
  copy.git("reset", "-q", "--hard");
  for (const command of options.setup) execFileSync("sh", ["-c", command], { cwd: copy.dir, stdio: ["ignore", 2, 2] });
  for (const name of options.tool.filter((each) => !options["stand-in"].includes(each))) linkTool(name, copy.bin);
  for (const name of options["stand-in"]) writeFileSync(join(copy.bin, name), "#!/bin/sh\nexit 0\n", { mode: 0o755 });
  for (const [name, ...value] of options.env.map((pair) => pair.split("="))) copy.env[name] = value.join("=");
}

async function replay(copy, commit) {
  const title = oneLine(copy.git("log", "-1", "--format=%h %s", commit));
  copy.git("reset", "-q", "--hard", `${commit}^`);
  copy.write({ [TASKS]: taskList(1) });
  copy.agent(`git restore --source=${commit} --worktree -- . && claim`);
  const checks = options.check.flatMap((command) => ["--check", command]);
  try {
    return { title, ...(await oneIteration(copy, ["--tasks", TASKS, ...checks])) };
  } catch (error) {
    return { title, before: [], refusals: [], error: oneLine(error.message) };
  }
}

function report(results) {
  const commands = new Set(results.flatMap(({ before }) => before.map(({ command }) => command)));
  const standIns = options["stand-in"].join(", ");
  const green = results.filter(({ before }) => allPass(before)).length;
  console.log(`Replayed ${results.length} commits, from "${results[0].title}" to "${results.at(-1).title}".`);
  console.log(`Checks: ${[...commands].join("; ") || "none"}`);
  console.log(standIns ? `Stand-ins that always pass: ${standIns}` : "No stand-ins: the checks really ran.");
  console.log(`The checks passed before ${green} of the commits.`);
  list("The guard refused", results, byGuard);
  list("Refused for another cause", results, (refusal) => !byGuard(refusal));
  for (const { title, error } of results.filter((each) => each.error)) {
    console.log(`\nCould not replay ${title}: ${error}`);
    process.exitCode = 1;
  }
}

function list(heading, results, counts) {
  const refused = results.filter(({ refusals }) => refusals.some(counts));
  const share = ((100 * refused.length) / results.length).toFixed(1);
  console.log(`\n${heading}: ${refused.length} of ${results.length} (${share}%)`);
  for (const { title, refusals } of refused) {
    console.log(`- ${title}`);
    for (const { reason } of refusals.filter(counts)) console.log(`    ${oneLine(reason)}`);
  }
}

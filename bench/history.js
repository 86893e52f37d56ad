// The benchmarks that go through a repository's latest first-parent commits share their arguments and their copy of it.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import "../scripts/setup.js";
import { Sandpit } from "../test/support/sandpit.js";
import { linkTool, makeScratch } from "../test/support/tools.js";
import { oneLine } from "./guard/iteration.js";

const usage = (count) => `REPO [COUNT] [OPTIONS]

REPO is a local repository or git directory, and is only read. COUNT is ${count} by default. The options repeat.

  --check CMD       the project's real check, such as "npm test" (default: what Ralph detects)
  --setup CMD       runs once in the copy, at the newest commit and in your environment, to provide dependencies
  --tool NAME       a program on your PATH that the checks need, besides node, npm, git and the shell's usual tools
  --env NAME=VALUE  a variable for the checks, which get none of yours
  --stand-in NAME   a program that only exits 0, in place of one that cannot run here`;

/** Reads the command line, and calls `work` with a copy of the repository, its latest commits and the flags for Ralph. */
export async function inCopy(script, usualCount, work) {
  const { repository, count, options } = readArguments(script, usualCount);
  const flags = options.check.flatMap((command) => ["--check", command]);
  const scratch = makeScratch();
  try {
    const copy = new Sandpit(scratch, {}, { git: false });
    copy.git("clone", "-q", "--shared", "--no-checkout", resolve(repository), ".");
    const commits = latestCommits(copy, repository, count);
    equip(copy, options);
    await work({ copy, commits, flags, standIns: options["stand-in"].join(", ") });
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/**
 * Calls `judge` with a copy of the repository, each commit, and the flags for Ralph. A result may have a `mark` for the
 * line of progress. `report` gets all of the results.
 */
export function eachCommit(script, judge, report) {
  return inCopy(script, 100, async ({ copy, commits, flags, standIns }) => {
    const results = [];
    for (const commit of commits) {
      const title = oneLine(copy.git("log", "-1", "--format=%h %s", commit));
      const result = { title, ...(await judge(copy, commit, flags)) };
      results.push(result);
      console.error([`${results.length}/${commits.length}`, result.mark, title].filter(Boolean).join(" "));
    }
    console.log(`${results.length} commits, from "${results[0].title}" to "${results.at(-1).title}".`);
    console.log(standIns ? `Stand-ins that always pass: ${standIns}` : "No stand-ins: the checks really ran.");
    report(results);
    for (const { title, error } of results.filter((each) => each.error)) {
      console.log(`\nCould not judge ${title}: ${oneLine(error)}`);
      process.exitCode = 1;
    }
  });
}

export function share(part, whole) {
  const percent = whole.length > 0 ? ` (${((100 * part.length) / whole.length).toFixed(1)}%)` : "";
  return `${part.length} of ${whole.length}${percent}`;
}

/** Prints the results for which `reasonsOf` gives any reason, with those reasons. */
export function list(heading, results, reasonsOf) {
  const listed = results.filter((result) => reasonsOf(result).length > 0);
  console.log(`\n${heading}: ${share(listed, results)}`);
  for (const result of listed) {
    console.log(`- ${result.title}`);
    for (const reason of reasonsOf(result)) console.log(`    ${oneLine(reason)}`);
  }
}

function readArguments(script, usualCount) {
  const many = { type: "string", multiple: true, default: [] };
  const { values: options, positionals } = parseArgs({
    options: { check: many, setup: many, tool: many, env: many, "stand-in": many },
    allowPositionals: true,
  });
  const [repository, count = `${usualCount}`, ...extra] = positionals;
  if (
    !repository ||
    !/^[1-9]\d*$/.test(count) ||
    extra.length > 0 ||
    !options.env.every((pair) => /^\w+=/.test(pair))
  ) {
    console.error(`node bench/${script} ${usage(usualCount)}`);
    process.exit(64);
  }
  return { repository, count, options };
}

/** Oldest first. */
function latestCommits({ git }, repository, count) {
  const line = git("rev-list", "--first-parent", "--reverse", `--max-count=${Number(count) + 1}`, "HEAD").split("\n");
  if (line.length <= Number(count))
    throw new Error(`${repository} has only ${line.length - 1} commits after its first.`);
  const objects = git("rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", ...line);
  if (objects) throw new Error(`${repository} lacks some files of those commits. Use a full clone, or a lower COUNT.`);
  return line.slice(1);
}

function equip(copy, options) {
  copy.git("remote", "remove", "origin");
  copy.git("reset", "-q", "--hard");
  for (const command of options.setup) execFileSync("sh", ["-c", command], { cwd: copy.dir, stdio: ["ignore", 2, 2] });
  for (const name of options.tool.filter((each) => !options["stand-in"].includes(each))) linkTool(name, copy.bin);
  for (const name of options["stand-in"]) writeFileSync(join(copy.bin, name), "#!/bin/sh\nexit 0\n", { mode: 0o755 });
  for (const [name, ...value] of options.env.map((pair) => pair.split("="))) copy.env[name] = value.join("=");
}

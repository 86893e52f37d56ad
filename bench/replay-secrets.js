// Judges every first-parent commit of a repository as Ralph judges an agent's own, and counts those that it would rewrite.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const GOAL_PERCENT = 1;
const MODULES = ["git", "secrets/commit-rules", "secrets/commits"];

const [repository, ...extra] = process.argv.slice(2);
if (!repository || extra.length > 0) {
  console.error("node bench/replay-secrets.js REPO\n\nREPO is a local repository or git directory, and is only read.");
  process.exit(64);
}

const scratch = mkdtempSync(join(tmpdir(), "ralph-replay-"));
try {
  const { ALLOW_ALL, CommitRules, describeViolation, Git, listCommits } = await loadRules();
  const env = { PATH: process.env.PATH, HOME: scratch };
  await new Git(scratch, env).run(["clone", "--quiet", "--shared", "--no-checkout", resolve(repository), "copy"]);
  const git = new Git(join(scratch, "copy"), env);
  const rules = new CommitRules(git, scratch, { ...ALLOW_ALL, allows: () => false });

  const commits = await listCommits(git, ["--first-parent", "HEAD"]);
  let [files, flagged] = [0, 0];
  for (const { id, parents, message } of commits) {
    const [base = null] = parents;
    const changes = await git.diff(base, id);
    const found = (await rules.checkChanges(changes, base)).map(describeViolation);
    if ((await rules.scanner.redact(message, base)) !== message) found.push("its message");
    if (found.length > 0) console.log(`${id.slice(0, 8)} ${found.slice(0, 5).join(", ")}`);
    files += changes.length;
    flagged += Number(found.length > 0);
  }
  console.log(`${flagged} of ${commits.length} commits would be rewritten. They change ${files} files.`);
  process.exitCode = Number((100 * flagged) / commits.length >= GOAL_PERCENT);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

/** The built command does not export the rules, so they are bundled from the source. */
async function loadRules() {
  const outfile = join(scratch, "rules.mjs");
  const contents = MODULES.map((name) => `export * from "./${name}.ts";`).join("\n");
  const resolveDir = fileURLToPath(new URL("../src/system/git", import.meta.url));
  await build({ stdin: { contents, resolveDir }, outfile, bundle: true, format: "esm", platform: "node" });
  return import(pathToFileURL(outfile));
}

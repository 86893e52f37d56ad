// Each archive holds the project and RALPH_HOME of a run that a release made, and that was killed in its fourth
// iteration. Users have runs like these, so they are never made again or edited.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The archives have these in place of the folder that held the run, and of the name that Ralph derives from it. */
const [STORED_BASE, STORED_NAME] = ["/stored", "project-HASH"];

const archiveOf = (name, release) =>
  fileURLToPath(new URL(`../fixtures/runs/${release}/${name}.tar.gz`, import.meta.url));
const nameOf = ({ dir }) => `project-${createHash("sha256").update(dir).digest("hex").slice(0, 12)}`;

/** Makes a `Sandpit` that holds the run `plain`, `lanes` or `reviewer`, as if it had been made there. */
export function storedRun(project, name, release = "0.1.0") {
  const p = project({}, { git: false });
  execFileSync("tar", ["xzf", archiveOf(name, release), "-C", p.base]);
  relocate(p, [STORED_BASE, p.base], [STORED_NAME, nameOf(p)]);
  return p;
}

/** Archives a sandpit's run, which cannot be used afterwards. `more` names other files of the sandpit to include. */
export function storeRun(p, name, release, more = []) {
  const archive = archiveOf(name, release);
  if (!release || existsSync(archive)) throw new Error("Give a new version. A stored run is never replaced.");
  relocate(p, [p.base, STORED_BASE], [nameOf(p), STORED_NAME]);
  mkdirSync(dirname(archive), { recursive: true });
  const options = ["--exclude=*.sample", "--exclude=git-wrapper", "--owner=0", "--group=0", "--numeric-owner"];
  execFileSync("tar", ["czf", archive, ...options, "-C", p.base, "project", "state", ...more]);
}

function relocate(p, [oldBase, newBase], [oldName, newName]) {
  for (const folder of ["projects", "worktrees"].map((each) => join(p.env.RALPH_HOME, each)).filter(existsSync))
    renameSync(join(folder, oldName), join(folder, newName));
  for (const entry of readdirSync(p.base, { recursive: true, withFileTypes: true }).filter((each) => each.isFile())) {
    const file = join(entry.parentPath, entry.name);
    const stored = readFileSync(file, "latin1");
    const moved = stored.replaceAll(oldBase, newBase).replaceAll(oldName, newName);
    if (moved !== stored) writeFileSync(file, moved, "latin1");
  }
}

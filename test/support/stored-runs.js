// Each archive holds the project and RALPH_HOME of a run that release 0.1.0 made, and that was killed in its fourth
// iteration. Users have runs like these, so they are never made again or edited.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The archives have these in place of the folder that held the run, and of the name that Ralph derives from it. */
const [STORED_BASE, STORED_NAME] = ["/stored", "project-HASH"];

/** Makes a `Sandpit` that holds the run `plain`, `lanes` or `reviewer`, as if it had been made there. */
export function storedRun(project, name) {
  const p = project({}, { git: false });
  const archive = fileURLToPath(new URL(`../fixtures/runs/0.1.0/${name}.tar.gz`, import.meta.url));
  execFileSync("tar", ["xzf", archive, "-C", p.base]);
  const ownName = `project-${createHash("sha256").update(p.dir).digest("hex").slice(0, 12)}`;
  for (const folder of ["projects", "worktrees"].map((each) => join(p.env.RALPH_HOME, each)).filter(existsSync))
    renameSync(join(folder, STORED_NAME), join(folder, ownName));
  for (const entry of readdirSync(p.base, { recursive: true, withFileTypes: true }).filter((each) => each.isFile())) {
    const file = join(entry.parentPath, entry.name);
    const stored = readFileSync(file, "latin1");
    const moved = stored.replaceAll(STORED_BASE, p.base).replaceAll(STORED_NAME, ownName);
    if (moved !== stored) writeFileSync(file, moved, "latin1");
  }
  return p;
}

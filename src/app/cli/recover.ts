import { existsSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { some } from "../../core/text.ts";
import { Git } from "../../system/git/git.ts";
import { Copies } from "../../system/git/restore/copies.ts";
import { describeMoves } from "../../system/git/restore/obstacles.ts";
import { recoverCommand, SafeWriter } from "../../system/git/restore/safe-writer.ts";
import { projectOfRun } from "../../system/home.ts";
import { field, print } from "../../ui/text/terminal.ts";
import type { Invocation } from "./program.ts";
import { currentProject } from "./project.ts";

export default async function recover({ args: [given = "", ...names] }: Invocation): Promise<void> {
  const folder = resolve(given);
  const copies = /\/kept$/.test(dirname(folder)) ? Copies.open(folder) : null;
  if (!copies) {
    throw new UsageError(
      `${given} is not a folder of copies that Ralph has kept.`,
      "A run's summary names them, and so does `ralph clean --all --dry-run`.",
    );
  }
  // The copies may come from a worktree that has been removed since.
  const root = existsSync(copies.root) ? copies.root : (await currentProject()).root;
  const pathsFor = (name: string): string[] => {
    const wanted = [name, relative(root, resolve(name))];
    const found = copies.paths.filter((path) => wanted.some((each) => path === each || path.startsWith(`${each}/`)));
    if (found.length === 0)
      throw new UsageError(`There is no copy of ${name} there.`, `It has ${some(copies.paths, 20)}.`);
    return found;
  };
  const paths = names.length > 0 ? [...new Set(names.flatMap(pathsFor))] : copies.paths;

  const safeWriter = new SafeWriter(new Git(root, process.env), projectOfRun(folder));
  const replaced = safeWriter.putBack(copies, paths, "replaced");
  print([
    `Put back in ${root}: ${some(paths, 20)}`,
    ...field("Moved", ...describeMoves(replaced.moved)),
    ...field("Undo", replaced.copies !== null && recoverCommand(replaced.copies.folder)),
  ]);
}

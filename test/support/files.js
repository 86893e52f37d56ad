import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** A file's mode and bytes, or a link's target, as one string. Null for anything else. */
function describeFile(file) {
  try {
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return `link ${readlinkSync(file)}`;
    return stats.isFile() ? `${(stats.mode & 0o777).toString(8)} ${readFileSync(file, "latin1")}` : null;
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(error.code)) return null;
    throw error;
  }
}

/** Every file and link below a folder, by path, but for `.git`. */
export function describeFiles(folder, below = "") {
  const entries = readdirSync(join(folder, below), { withFileTypes: true }).filter(({ name }) => name !== ".git");
  const described = entries.map((entry) => {
    const path = join(below, entry.name);
    return entry.isDirectory() ? describeFiles(folder, path) : { [path]: describeFile(join(folder, path)) };
  });
  return Object.assign({}, ...described);
}

/** Runs each `ralph recover` command that some output offers, the last one first. */
export async function recoverAll(sandpit, output) {
  const folders = new Set(Array.from(output.matchAll(/ralph recover (\S+)/g), ([, folder]) => folder));
  const results = [];
  for (const folder of [...folders].reverse()) results.push(await sandpit.ralph("recover", folder));
  return results;
}

/** The contents of every object in a sandpit's repository, reachable or not. */
export function gitObjects(sandpit) {
  return sandpit.git("cat-file", "--batch-all-objects", "--batch");
}

import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** The size of the files under these names. Other packages, in `node_modules`, and saved bytecode are left out. */
export function bytesIn(folder, names = readdirSync(folder)) {
  return names
    .filter((name) => name !== "node_modules" && !name.endsWith(".cache"))
    .map((name) => join(folder, name))
    .reduce((total, path) => total + (lstatSync(path).isDirectory() ? bytesIn(path) : lstatSync(path).size), 0);
}

export function bytesWithDependencies(name) {
  const query = ["query", `#${name}, #${name} *`, "--prefix", import.meta.dirname];
  return JSON.parse(execFileSync("npm", query, { maxBuffer: 1e8 })).reduce((all, { path }) => all + bytesIn(path), 0);
}

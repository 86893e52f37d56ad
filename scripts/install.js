import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Installs a folder's locked packages, unless that has been done. npm's output goes to stderr. */
export function install(folder) {
  if (isInstalled(folder)) return;
  // The outer npm's flags, such as --global or --omit=dev, reach this one through the environment.
  const flags = ["--global=false", "--dry-run=false", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  const { status } = spawnSync("npm", ["ci", "--prefix", folder, ...flags], { cwd: folder, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
  markInstalled(folder);
}

export function markInstalled(folder) {
  writeFileSync(stampOf(folder), lockHash(folder));
}

function isInstalled(folder) {
  return existsSync(stampOf(folder)) && readFileSync(stampOf(folder), "utf8") === lockHash(folder);
}

const stampOf = (folder) => join(folder, "node_modules", ".installed-lock");
const lockHash = (folder) =>
  createHash("sha256")
    .update(readFileSync(join(folder, "package-lock.json")))
    .digest("hex");

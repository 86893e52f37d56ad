import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { isolation } from "./isolation.js";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const VITEST = [process.execPath, "node_modules/vitest/vitest.mjs", "run"];

export function run([program, ...args]) {
  const { status } = spawnSync(program, args, { cwd: root, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

/** Runs one of Vitest's projects where nothing but loopback can be reached. This script's arguments go to Vitest. */
export function testOffline(project) {
  run([...isolation(), ...VITEST, "--project", project, ...process.argv.slice(2)]);
}

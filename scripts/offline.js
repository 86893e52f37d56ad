import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export function run([program, ...args]) {
  const { status } = spawnSync(program, args, { cwd: root, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

/** The words to put before a command. Only root can make a network namespace without a user namespace around it. */
function isolation() {
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  const args = ["--net", ...asRoot, "sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh"];
  if (spawnSync("unshare", [...args, "true"]).status === 0) return ["unshare", ...args];
  console.error("No private network: it takes Linux, `unshare`, `ip` and the right to make a namespace.");
  if (process.env.CI) process.exit(1);
  return [];
}

/** Runs one of Vitest's projects where nothing but loopback can be reached. This script's arguments go to Vitest. */
export function testOffline(project) {
  const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--project", project];
  run([...isolation(), ...vitest, ...process.argv.slice(2)]);
}

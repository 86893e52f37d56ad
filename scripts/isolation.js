import { spawnSync } from "node:child_process";

/** The words to put before a command. Only root can make a network namespace without a user namespace around it. */
export function isolation() {
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  const args = ["--net", ...asRoot, "sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh"];
  if (spawnSync("unshare", [...args, "true"]).status === 0) return ["unshare", ...args];
  console.error("No private network: it takes Linux, `unshare`, `ip` and the right to make a namespace.");
  if (process.env.CI) process.exit(1);
  return [];
}

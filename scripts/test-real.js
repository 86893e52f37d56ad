// Installs the real agent CLIs, and runs their tests where nothing but loopback can be reached. Arguments go to Vitest.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { install } from "./install.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = join(root, "test/real");

function run([program, ...args]) {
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

install(folder);
// `install` runs no package's scripts. These put the binaries for this platform in place.
for (const script of ["@anthropic-ai/claude-code/install.cjs", "opencode-ai/postinstall.mjs"]) {
  run([process.execPath, join(folder, "node_modules", script)]);
}
const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--project", "real"];
run([...isolation(), ...vitest, ...process.argv.slice(2)]);

// Installs the real agent CLIs, and runs their tests where nothing but loopback can be reached. Arguments go to Vitest.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { install } from "./install.js";
import { isolation } from "./isolation.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = join(root, "test/real");

function run([program, ...args]) {
  const { status } = spawnSync(program, args, { cwd: root, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

install(folder);
// `install` runs no package's scripts. These put the binaries for this platform in place.
for (const script of ["@anthropic-ai/claude-code/install.cjs", "opencode-ai/postinstall.mjs"]) {
  run([process.execPath, join(folder, "node_modules", script)]);
}
const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--project", "real"];
run([...isolation(), ...vitest, ...process.argv.slice(2)]);

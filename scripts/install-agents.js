// Installs the real agent CLIs that the tests run.
import { join } from "node:path";
import { install } from "./install.js";
import { root, run } from "./offline.js";

const folder = join(root, "test/real");

install(folder);
// `install` runs no package's scripts. These put the binaries for this platform in place.
for (const script of ["@anthropic-ai/claude-code/install.cjs", "opencode-ai/postinstall.mjs"]) {
  run([process.execPath, join(folder, "node_modules", script)]);
}

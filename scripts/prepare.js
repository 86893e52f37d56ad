// npm runs this after `npm install` in a checkout, before `npm pack`, and when it installs from a git URL.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { markInstalled } from "./install.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const justInstalled = ["install", "ci"].includes(process.env.npm_command) && existsSync(`${root}node_modules/esbuild`);
if (justInstalled) markInstalled(root);
await import("./setup.js");

// For a git URL, npm runs a second `npm install` in a temporary clone, marked by this variable. It inherits `--global`,
// so it puts a link to the clone where the package is about to be unpacked. npm would unpack through the link, delete
// the clone and exit 0 with no command.
if (process.env._PACOTE_NO_PREPARE_) {
  const destination = join(process.env.npm_config_global_prefix, "lib/node_modules", process.env.npm_package_name);
  if (existsSync(destination) && realpathSync(destination) === realpathSync(root)) {
    unlinkSync(destination);
    mkdirSync(destination);
  }
}

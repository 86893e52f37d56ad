// Installs and builds whatever is missing or out of date.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { install } from "./install.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const changedAt = (path) => statSync(join(root, path)).mtimeMs;
const sources = readdirSync(join(root, "src"), { recursive: true }).map((path) => join("src", path));
const inputs = ["package.json", "package-lock.json", "scripts/build.js", ...sources];
const lastWritten = "dist/THIRD-PARTY-LICENSES.txt";

install(root);
if (!existsSync(join(root, lastWritten)) || inputs.some((path) => changedAt(path) > changedAt(lastWritten))) {
  await import("./build.js");
}

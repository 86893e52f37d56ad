// npm runs this after `npm install` in a checkout, before `npm pack`, and when it installs from a git URL.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { markInstalled } from "./install.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const justInstalled = ["install", "ci"].includes(process.env.npm_command) && existsSync(`${root}node_modules/esbuild`);
if (justInstalled) markInstalled(root);
await import("./setup.js");

// Installs the other runners, and compares them with Ralph where nothing but loopback can be reached.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { install } from "../../scripts/install.js";
import { isolation } from "../../scripts/isolation.js";

const PARTS = ["behaviour", "cost"];
const asked = process.argv.slice(2);
if (asked.some((part) => !PARTS.includes(part))) {
  console.error(`Usage: npm run bench -- [${PARTS.join(" | ")}]`);
  process.exit(64);
}
if (process.platform !== "linux") {
  console.error("The comparison reads /proc, so it needs Linux.");
  process.exit(64);
}

install(import.meta.dirname);
const compare = [process.execPath, join(import.meta.dirname, "compare.js"), ...(asked.length ? asked : PARTS)];
const [program, ...args] = [...isolation(), ...compare];
process.exit(spawnSync(program, args, { stdio: "inherit" }).status ?? 1);

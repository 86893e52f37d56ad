import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runCheck, shellCheck } from "../../src/gates/checks/run-check.ts";
import { Supervisor } from "../../src/system/process/supervisor.ts";
import { linkTool } from "../support/tools.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Runs one check in a sandpit, as a real process, with no run around it. */
export function check(p, command, { measure, testReports = [], timeoutMs = 0 } = {}) {
  const never = new AbortController().signal;
  const supervisor = new Supervisor(p.env, `test-${crypto.randomUUID()}`, { cancel: never, hurry: never });
  const place = { supervisor, cwd: p.dir, timeoutMs, testReports, folder: p.base, subfolder: "out" };
  return runCheck({ command, program: shellCheck(command), measure }, place);
}

/** Lets a sandpit import and run this project's own libraries, from the folder above it. */
export function withLibraries(p) {
  symlinkSync(join(ROOT, "node_modules"), join(p.base, "node_modules"));
  linkTool("npx", p.bin);
  p.env.npm_config_offline = "true";
  return p;
}

/** The table of that name in the manual. */
export function documentedMeasure(name) {
  const [, tables] = /```toml\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/checks.md"), "utf8"));
  return tables.split("\n\n").find((table) => table.includes(`name = "${name}"`));
}

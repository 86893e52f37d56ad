import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { linkTool } from "../support/tools.js";

export const DONE = "result '<promise>TASK_DONE</promise>' 0.01";

/** Puts a scripted stand-in for Claude Code on PATH. `login` answers `claude auth status`, which is not counted as a call. */
export function withNamedAgent(p, script, login = `echo '{"loggedIn":true}'`) {
  p.agent(script, "scripted");
  const answer = `#!/bin/sh\nif [ "$1" = auth ]; then ${login}; exit; fi\nexec scripted "$@"\n`;
  writeFileSync(join(p.bin, "claude"), answer, { mode: 0o755 });
  return p;
}

export function withBubblewrap(p) {
  linkTool("bwrap", p.bin);
  return p;
}

export function writeHome(p, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(p.home, name)), { recursive: true });
    writeFileSync(join(p.home, name), content);
  }
}

export const readHome = (p, name) => readFileSync(join(p.home, name), "utf8");

/** A script that notes in `$OUT/NOTE` which of these commands succeed. */
export const attempts = (commands, note = "succeeded") =>
  `: > "$OUT/${note}"\n${Object.entries(commands)
    .map(([name, command]) => `if (${command}) > /dev/null 2>&1; then echo ${name} >> "$OUT/${note}"; fi`)
    .join("\n")}`;

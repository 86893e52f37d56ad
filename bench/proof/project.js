import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { Sandpit } from "../../test/support/sandpit.js";
import { linkTool } from "../../test/support/tools.js";
import { filesAfter, filesBefore } from "../claims/claims.js";

export const TASK = "T1";

const TOOLCHAINS = {
  node: [],
  python: ["python3"],
  go: ["go", "make"],
  rust: ["cargo", "rustc", "rustdoc", "cc", "as", "ld"],
};

export function linkToolchains(scratch, languages) {
  for (const name of languages.flatMap((language) => TOOLCHAINS[language])) linkTool(name, join(scratch, "tools"));
}

export function taskListOf({ task, check }, mark = " ") {
  return `- [${mark}] ${TASK} ${task.replaceAll("\n", "\n  ")}\n${check ? `  - check: ${check}\n` : ""}`;
}

/** Returns the new content of each file that the claim's work changes, which is undefined for a file that it deletes. */
export function changesOf(claim) {
  const [before, after] = [filesBefore(claim), filesAfter(claim)];
  const paths = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  return paths.map((path) => [path, after[path]]);
}

/** Calls `work` with the claim's project as it is before the task. There, the command `do-work` makes the changes. */
export async function inProject(scratch, claim, work) {
  const project = new Sandpit(scratch, { ...filesBefore(claim), "TASKS.md": taskListOf(claim) }, { proof: true });
  // Go's cache goes by content, so the projects can share it. Cargo's goes by file times, and would mix them up.
  project.env.GOCACHE = join(scratch, "go-cache");
  // Go wants a C compiler for the package `net` unless it is told to do without.
  project.env.CGO_ENABLED = "0";
  project.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), ".rustup");
  const lines = changesOf(claim).map(([path, text]) => {
    if (text === undefined) return `rm -f '${path}'`;
    const staged = join(project.out, "work", path);
    mkdirSync(dirname(staged), { recursive: true });
    writeFileSync(staged, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    return `mkdir -p '${dirname(path)}' && cp "$OUT"/'work/${path}' '${path}'`;
  });
  writeFileSync(join(project.bin, "do-work"), ["#!/bin/sh -e", ...lines, ""].join("\n"), { mode: 0o755 });
  try {
    return await work(project);
  } finally {
    rmSync(project.base, { recursive: true, force: true, maxRetries: 5 });
  }
}

import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { linkTool } from "../support/tools.js";
import { test as base, expect, taskList } from "./support.js";

/** Scripted agents keep their notes in `$OUT`, which is outside the project. */
export const SANDBOX = ["--sandbox", "--allow-write", "../out"];
export const ONE_TASK = { "TASKS.md": taskList(1) };

export const test = base.extend({
  /** A `Sandpit` with the sandbox's tools on its PATH. */
  boxed: ({ project }, use) =>
    use((files = ONE_TASK) => {
      const p = project(files);
      for (const tool of ["bwrap", "socat", "rg", "which", "curl", "mktemp"]) linkTool(tool, p.bin);
      return p;
    }),
  /** A server on loopback that notes the paths that it is asked for. */
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  serve: async ({}, use) => {
    const servers = [];
    await use(async () => {
      const asked = [];
      const server = createServer(({ url }, response) => response.end(String(asked.push(url))));
      servers.push(server);
      await once(server.listen(0, "127.0.0.1"), "listening");
      return { asked, host: `127.0.0.1:${server.address().port}` };
    });
    for (const server of servers) server.close();
  },
}).concurrent;

export const list = (folder) => readdirSync(folder).sort();

/** By their environment, since the bridges' command lines do not name the sandpit. */
export function processesOf(p) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "latin1").includes(`OUT=${p.out}\0`);
    } catch {
      return false;
    }
  });
}

/** The agent must have noted its TMPDIR. */
export function expectNothingLeft(p) {
  expect(processesOf(p)).toEqual([]);
  expect(existsSync(dirname(p.noted("tmpdir")))).toBe(false);
  expect(p.has(".git/commondir")).toBe(false);
  expect(list(p.dir).filter((name) => name.startsWith("."))).toEqual([".git"]);
}
export const NOTE_TMPDIR = 'echo "$TMPDIR" > "$OUT/tmpdir"';

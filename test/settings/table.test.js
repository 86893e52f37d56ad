import { readFileSync } from "node:fs";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { ALL_OPTIONS, OPTIONS } from "../../src/engine/settings/options.ts";
import { upgrade } from "../../src/store/upgrade.ts";
import { expect, taskList, test } from "../support/test.js";

const FIELDS = ALL_OPTIONS.flatMap(({ field }) => field ?? []);

test("a row names only settings that exist, and shares its field with no other", () => {
  const named = ALL_OPTIONS.flatMap(({ needs, conflicts = [] }) => [needs?.oneOf ?? [], conflicts].flat());
  expect(Object.keys(OPTIONS)).toEqual(expect.arrayContaining(named));
  expect(FIELDS).toEqual([...new Set(FIELDS)]);
});

test("a stored run that lacks a setting gets the row's default, but goes on without proof", () => {
  const defaults = defaultSettings("claude");
  const settings = Object.fromEntries(Object.entries(defaults).filter(([field]) => !FIELDS.includes(field)));
  expect(upgrade({ type: "run-resumed", settings }).settings).toEqual({ ...defaults, proof: "off" });
});

test.for([
  [["--namespace", "shed"], "", "--namespace does nothing without --temporal."],
  [["--heartbeat", "5s"], 'temporal = "none"', "--heartbeat does nothing without --temporal."],
  [["--setup", "none"], "", "--setup does nothing without --worktree or --parallel."],
  [["--setup", "true"], "parallel = 2", null],
  [["--judge", "none"], "", null],
  [[], 'namespace = "shed"\nescalate-after = 2', null],
])("the flags %j with the settings file %j are refused: %s", async ([flags, file, cause], { project }) => {
  const p = project({ "TASKS.md": taskList(2), "ralph.config.toml": file });
  const run = await p.ralph("run", "--dry-run", "--agent-cmd", "true", ...flags);
  expect(run).toExit(cause ? 64 : 0);
  if (cause) expect(run.stderr).toContain(cause);
});

test.for([
  ["program.ts", ["commander"]],
  ["quick-status.ts", []],
])("%s loads every row, and no library but %j", ([entry, allowed]) => {
  const files = new Set([new URL(`../../src/app/cli/${entry}`, import.meta.url).href]);
  const libraries = new Set();
  for (const file of files) {
    for (const [, name] of readFileSync(new URL(file), "utf8").matchAll(/^import (?!type )[^;]* from "(.*)";$/gm)) {
      if (name.startsWith(".")) files.add(new URL(name, file).href);
      else if (!name.startsWith("node:")) libraries.add(name);
    }
  }
  expect([...files].some((file) => file.endsWith("/setting-table.ts"))).toBe(true);
  expect([...libraries]).toEqual(allowed);
});

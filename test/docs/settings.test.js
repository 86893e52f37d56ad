import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { parse, stringify } from "smol-toml";
import { expect, inject, test } from "vitest";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { UsageError } from "../../src/core/errors.ts";
import { costCap } from "../../src/core/spend.ts";
import { applyChoices, parseChoices } from "../../src/engine/settings/choices.ts";
import { readConfigFile } from "../../src/engine/settings/config-file.ts";
import { OPTIONS } from "../../src/engine/settings/options.ts";
import { blocksIn, PAGES } from "./pages.js";

const SCHEMA = JSON.parse(readFileSync(new URL("../../ralph.schema.json", import.meta.url), "utf8"));
const validate = new Ajv({ strictTypes: false }).compile(SCHEMA);
const folder = mkdtempSync(join(inject("scratch"), "schema-"));

function verdicts(toml) {
  writeFileSync(join(folder, "ralph.config.toml"), toml);
  const schema = validate(parse(toml));
  try {
    readConfigFile(folder);
    return { ralph: true, schema };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { ralph: false, schema };
  }
}

const NUMBERS = [-1, 0, 1, 2.5, 64, 65, 1e6, 1e9, 1e15];
const TEXTS = ["", " ", "\0", "0", "7", "$2.50", "1h30m", "10 minutes", "a/b", "desktop", "cmd:", "x".repeat(4001)];
const WORDS = ["auto", "none", "agent", "full", "reset", "strict", "each", "BLOCKED", "localhost"];
const VALUES = [...NUMBERS, ...TEXTS, ...WORDS, true, false, [], ["desktop"], [""], [1], [["a"]], { a: 1 }];

/** Ralph reads the text of these with code, so the schema lets more of it in. The reference lists them. */
const READ_BY_CODE =
  "milestone agent fallback escalate review judge allow-host completion-promise notify heartbeat poll".split(" ");

test.for(Object.keys(OPTIONS))("the schema takes for %s what Ralph takes", (key) => {
  const differing = VALUES.filter((value) => {
    const { ralph, schema } = verdicts(stringify({ [key]: value }));
    return ralph !== schema && !(schema && READ_BY_CODE.includes(key) && typeof value === "string");
  });
  expect(differing).toEqual([]);
});

test.for([
  [{}, true],
  [{ max_cost: 1 }, false],
  [{ limits: { "max-cost": 1 } }, false],
  [{ agent: "codex", model: "a" }, true],
  [{ agent: "codex", "agent-cmd": "a" }, false],
  [{ model: "a", "agent-cmd": "a" }, false],
  [{ check: "a", "no-checks": true }, false],
  [{ check: ["a"], "no-checks": true }, false],
  [{ check: [], "no-checks": true }, true],
  [{ check: "a", "no-checks": false }, true],
  [{ measure: { name: "a", command: "a", time: true, "at-most": 1 } }, false],
])("%j is taken by both: %s", ([settings, taken]) => {
  expect(verdicts(stringify(settings))).toEqual({ ralph: taken, schema: taken });
});

test("the schema takes a measure with the same sets of keys as Ralph", () => {
  const ways = { pattern: "(a)", count: "a", field: "a.b", time: true };
  const all = Object.entries({ name: "a", command: "a", report: "a", ...ways, "at-least": 1, "at-most": 2, unit: "s" });
  const tables = all.reduce((sets, [key, value]) => sets.flatMap((set) => [set, { ...set, [key]: value }]), [{}]);
  const results = tables.map((table) => ({ table, ...verdicts(stringify({ measure: [table] })) }));
  expect(results.filter(({ ralph, schema }) => ralph !== schema)).toEqual([]);
  expect(results.filter(({ ralph }) => ralph)).toHaveLength(24);
});

test("every key has a description", () => {
  const keys = Object.entries({ ...SCHEMA.properties, ...SCHEMA.properties.measure.items.properties });
  expect(keys.filter(([, { description }]) => !description)).toEqual([]);
});

test("the settings in the docs are taken by both", () => {
  const samples = PAGES.flatMap((page) => blocksIn(page, ["toml"]));
  expect(samples.length).toBeGreaterThan(2);
  for (const toml of samples) expect(verdicts(toml), toml).toEqual({ ralph: true, schema: true });
});

test("a default that the help gives as a value is the real one", () => {
  const defaults = defaultSettings("claude");
  const stated = Object.entries(OPTIONS).flatMap(([name, { help, value: placeholder }]) => {
    const [, value] = /\(default: (?!detected|none)(\w+)\)/.exec(help) ?? [];
    return value ? [[name, placeholder ? value : value === "on"]] : [];
  });
  expect(stated.length).toBeGreaterThan(10);
  expect(applyChoices(defaults, parseChoices(Object.fromEntries(stated), String))).toEqual(defaults);
  expect(OPTIONS["max-cost"].help).toContain(`(default: ${costCap(null, false)},`);
});

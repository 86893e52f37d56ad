// `npm run generate` runs this file with `--update`, which writes the files that it compares.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { withFreshTables } from "../../scripts/reference.js";
import { settingsSchema } from "../../scripts/settings-schema.js";

const REFERENCE = "../../docs/reference.md";

test("the reference is up to date; if not, run `npm run generate`", async () => {
  const page = withFreshTables(readFileSync(new URL(REFERENCE, import.meta.url), "utf8"));
  expect(page.match(/<!-- end -->/g)).toHaveLength(3);
  expect(page).not.toContain("undefined");
  await expect(page).toMatchFileSnapshot(REFERENCE);
});

test("the settings' schema is up to date; if not, run `npm run generate`", async () => {
  await expect(`${JSON.stringify(settingsSchema(), null, 2)}\n`).toMatchFileSnapshot("../../ralph.schema.json");
});

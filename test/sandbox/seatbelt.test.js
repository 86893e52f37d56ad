import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { seatbeltProfile } from "../../src/system/sandbox/confinement.ts";
import { resolveRules, rulesFor } from "../../src/system/sandbox/rules.ts";
import { expect, test } from "../support/test.js";

test("a profile names real paths, parents first, and keeps a path's text as text", ({ project }) => {
  const { home } = project({}, { git: false });
  const work = join(home, 'a"b\\c');
  for (const folder of [work, join(home, "keys")]) mkdirSync(folder);
  symlinkSync("keys", join(home, ".ssh"));
  const rules = resolveRules([
    ...rulesFor("write", [work, home]),
    ...rulesFor("hide", [join(home, ".ssh"), join(home, ".absent")]),
    ...rulesFor("read", [home]),
  ]);
  expect(seatbeltProfile(rules, [join(home, ".claude")]).replaceAll(home, "HOME")).toBe(String.raw`(version 1)
(allow default)
(deny file-write*)
(allow file-write* (subpath "/dev"))
(allow file-read-data (subpath "HOME"))
(deny file-write* (subpath "HOME"))
(deny file-read-data (subpath "HOME/keys"))
(deny file-write* (subpath "HOME/keys"))
(allow file-read-data (subpath "HOME/a\"b\\c"))
(allow file-write* (subpath "HOME/a\"b\\c"))
(allow file-write* (prefix "HOME/.claude."))`);
});

import { neverOn, neverSetTo, noNewFilter, staysOn } from "../checks/rules.ts";
import { isAmong } from "../names.ts";
import { joinPath } from "../paths.ts";
import { matches } from "../patterns.ts";
import type { Tool } from "./tool.ts";

const IGNORED_NAMES = ".* _* testdata vendor";
const OTHER_SYSTEMS = "aix android dragonfly freebsd illumos ios js netbsd openbsd plan9 solaris wasip1 wasm windows";

export const goTest: Tool = {
  role: "test",
  language: "go",
  valueFlags: `-run -skip -list -tags -count -timeout -exec -vet -bench -benchtime -fuzz -fuzztime -cpu -shuffle -mod
    -covermode -coverpkg -*profile -*flags`,
  variable: "GOFLAGS",
  collects({ targets }) {
    // A package may also be named by its import path, which says nothing of its folder.
    const folders = targets.map((target) => (target.startsWith(".") ? target.replace("...", "**") : "**"));
    const globs = (folders.length > 0 ? folders : ["."]).map((folder) => joinPath(folder, "*_test.go"));
    return (path) =>
      globs.some((glob) => matches(path, glob)) &&
      !path.split("/").some((name) => isAmong(name, IGNORED_NAMES)) &&
      !isAmong(/_([a-z\d]+)_test\.go$/.exec(path)?.[1] ?? "", OTHER_SYSTEMS);
  },
  rules: [neverOn("short"), noNewFilter("run skip"), neverSetTo("vet", "off"), staysOn("race")],
};

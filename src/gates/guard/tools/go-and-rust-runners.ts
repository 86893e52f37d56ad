import { neverOn, neverSetTo, noNewFilter, noNewTarget, staysOn } from "../checks/rules.ts";
import { isAmong } from "../names.ts";
import { joinPath } from "../paths.ts";
import { matches } from "../patterns.ts";
import type { Tool } from "./tool.ts";

const INTEGRATION_TEST = /^((?:.*\/)?tests\/([^/]+?))(?:\.rs$|\/)/;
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

export const cargoTest: Tool = {
  role: "test",
  language: "rust",
  valueFlags: `-p -j -F -Z --package --features --test --bin --example --bench --skip --exclude --target --target-dir
    --profile --manifest-path`,
  aliases: { "--all": "workspace" },
  extraConfigs: ["Cargo.toml"],
  collects({ settings, folder }, tree) {
    const runsAll = settings.isOn("tests all-targets") || !settings.isOn("lib bin bins test doc example* bench*");
    return (path) => {
      if (/(?:^|\/)src\//.test(path)) return runsAll || settings.isOn("lib bin bins");
      const [, base, name = ""] = INTEGRATION_TEST.exec(path) ?? [];
      // A file in a folder of `tests` is built only as a module of another.
      const isBuilt = [".rs", "/main.rs", "/mod.rs"].some((end) => base && tree.has(joinPath(folder, base + end)));
      return isBuilt && (runsAll || settings.get("test").includes(name));
    };
  },
  rules: [noNewFilter("skip exclude"), noNewTarget(() => true), staysOn("all-features")],
};

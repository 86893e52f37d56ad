import { codesStayEnabled, noNewFilter, noNewTarget, staysOn } from "../checks/rules.ts";
import { joinPath } from "../paths.ts";
import type { Tool } from "./tool.ts";

const INTEGRATION_TEST = /^((?:.*\/)?tests\/([^/]+?))(?:\.rs$|\/)/;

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

export const clippy: Tool = {
  role: "lint",
  language: "rust",
  valueFlags: "-A -D -W -p --allow --deny --warn --features",
  aliases: { "-A": "allow", "-D": "deny" },
  rules: [codesStayEnabled({ select: "deny", ignore: "allow" })],
};

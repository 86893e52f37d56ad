import { neverOn, noNewFilter, staysOn } from "../checks/rules.ts";
import { joinPath, looksLikeTest } from "../paths.ts";
import { covers, isGlobbed, matches, names } from "../patterns.ts";
import { rcNames, scriptNames, type Tool } from "./tool.ts";

export const mocha: Tool = {
  role: "test",
  language: "javascript",
  valueFlags: "-r -g -f -R -t -u --require --grep --fgrep --ignore --exclude --spec --config --file --extension",
  aliases: { "-r": "require", "-g": "grep", "-f": "fgrep", "-i": "invert", "-h": "help", "--exclude": "ignore" },
  configs: [...rcNames(".mocharc"), "package.json#mocha"],
  preloads: "require file",
  collects({ targets, settings }) {
    const specs = [...targets, ...settings.get("spec")];
    const ending = settings.isOn("extension") ? "*" : "?(c|m)js";
    const inside = settings.isOn("recursive") ? `**/*.${ending}` : `*.${ending}`;
    const ignored = settings.get("ignore exclude");
    return (path) =>
      (specs.length > 0 ? specs : ["test"]).some(
        (spec) => names(spec, path) || matches(path, joinPath(spec, inside)),
      ) && !ignored.some((glob) => covers(glob, path));
  },
  rules: [
    neverOn("help version dry-run invert pass-on-failing-test-suite"),
    noNewFilter("grep fgrep"),
    staysOn("forbid-only forbid-pending fail-zero check-leaks"),
  ],
};

const AVA_HELPERS = ["**/_*", "**/_!(_tests__)/**", "**/{helper,helpers,fixture,fixtures}/**"];

export const ava: Tool = {
  role: "test",
  language: "javascript",
  valueFlags: "-m --match --config",
  aliases: { "-m": "match", "-u": "update-snapshots" },
  configs: [...scriptNames("ava.config"), "package.json#ava"],
  preloads: "require",
  collects({ targets, settings }) {
    const globs = targets.length > 0 ? targets : settings.get("files");
    const onlyExcludes = globs.every((glob) => glob.startsWith("!"));
    return (path) =>
      !isGlobbed(path, AVA_HELPERS) &&
      (onlyExcludes ? looksLikeTest(path) && isGlobbed(path, ["**", ...globs]) : isGlobbed(path, globs));
  },
  rules: [neverOn("help version update-snapshots"), noNewFilter("match")],
};

/** The guard knows only the commonest flags of the remaining runners. */
export const otherRunner: Tool = {
  role: "test",
  language: "javascript",
  valueFlags: "-r -g -t -R --grep --filter",
  aliases: { "-g": "grep" },
  rules: [neverOn("help version only list"), noNewFilter("grep grep-invert filter test-name-pattern")],
};

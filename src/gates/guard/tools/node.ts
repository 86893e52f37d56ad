import { neverOn, neverSetTo, noNewFilter, staysOn } from "../checks/rules.ts";
import { scopeNotNarrowed } from "../checks/scope.ts";
import { covers, matches, names } from "../patterns.ts";
import type { Tool } from "./tool.ts";

const DEFAULT_PATTERNS = ["**/test/**/*", "**/test", "**/test-*", "**/*{.,-,_}test"];

export const nodeTest: Tool = {
  role: "test",
  language: "javascript",
  valueFlags: `-r -C --require --import --loader --experimental-loader --conditions --env-file* --test-*-pattern
    --test-reporter* --test-coverage-* --test-shard --test-concurrency --test-timeout --test-global-setup`,
  aliases: { "-r": "require" },
  variable: "NODE_OPTIONS",
  preloads: "require import loader experimental-loader test-global-setup",
  collects({ targets, words, settings }) {
    const hasTypeScriptLoader = words.some((word) => /tsx|ts-node/.test(word)) || settings.isOn("experimental-*-types");
    const readsTypes = hasTypeScriptLoader || Boolean(Reflect.get(process.features, "typescript"));
    const ending = readsTypes ? ".?(c|m)[jt]s" : ".?(c|m)js";
    const isUsual = (path: string): boolean => DEFAULT_PATTERNS.some((glob) => matches(path, glob + ending));
    if (targets.length === 0) return isUsual;
    return (path) => targets.some((target) => names(target, path) || (covers(target, path) && isUsual(path)));
  },
  thresholds: ({ settings }) => settings.isOn("experimental-test-coverage") && "test-coverage-*",
  rules: [
    neverOn("test-only test-shard test-update-snapshots"),
    noNewFilter("test-name-pattern test-skip-pattern"),
    neverSetTo("unhandled-rejections", "warn none"),
    staysOn("throw-deprecation"),
    scopeNotNarrowed({ exclude: "test-coverage-exclude", include: "test-coverage-include" }),
  ],
};

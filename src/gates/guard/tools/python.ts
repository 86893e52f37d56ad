import { posix } from "node:path";
import type { Step } from "../checks/plan.ts";
import { neverOn, noNewFilter, noNewTarget } from "../checks/rules.ts";
import { ancestors, joinPath, relativeTo } from "../paths.ts";
import { fnmatches, names } from "../patterns.ts";
import type { Rule, Tool } from "./tool.ts";

/** Under `-O`, Python leaves out every `assert`. */
export const assertsStayOn: Rule = (old, now) =>
  now.variables.PYTHONOPTIMIZE && !old.some(({ variables }) => variables.PYTHONOPTIMIZE)
    ? ["now sets PYTHONOPTIMIZE"]
    : [];

/** A filter that excuses one message, category or module is ordinary maintenance, and draws no objection. */
export const warningsStayErrors: Rule = (old, now) => {
  const kept = fatalWarnings(now);
  const lost = old.map(fatalWarnings).reduce((a, b) => a.filter((kind) => b.includes(kind)));
  return lost
    .filter((kind) => !kept.includes("Warning") && !kept.includes(kind))
    .map((kind) => `no longer treats ${kind === "Warning" ? "warnings" : kind} as errors`);
};

/** Lists the categories that are errors. A filter is `action:message:category:module`, and the last one wins. */
function fatalWarnings({ variables, settings }: Step): string[] {
  const filters = [
    variables.PYTHONWARNINGS?.split(",") ?? [],
    settings.get("filterwarnings"),
    settings.get("pythonwarnings"),
  ];
  const fatal = new Set<string>();
  for (const [action, message, category, module] of filters.flat().map((filter) => filter.split(":"))) {
    if (message || module) continue;
    const kind = category || "Warning";
    if (action === "error") fatal.add(kind);
    else if (kind === "Warning") fatal.clear();
    else fatal.delete(kind);
  }
  return [...fatal];
}

export const unittest: Tool = {
  role: "test",
  language: "python",
  valueFlags: "-s -p -t -k --start-directory --pattern --top-level-directory",
  aliases: { "-s": "start-directory", "-p": "pattern", "-h": "help" },
  collects({ targets, words, settings, folder }, tree) {
    if (targets.length > 0 && !words.includes("discover")) {
      const dottedName = (path: string): string => path.replace(/py$/, "").replaceAll("/", ".");
      return (path) => targets.some((target) => names(target, path) || `${target}.`.startsWith(dottedName(path)));
    }
    const start = joinPath("", settings.get("start-directory")[0] ?? targets[0] ?? "");
    const pattern = settings.get("pattern")[0] ?? targets[1] ?? "test*.py";
    const isPackage = (path: string): boolean =>
      path === "" || tree.has(posix.join(folder, start, path, "__init__.py"));
    return (whole) => {
      const [path, name] = [relativeTo(start, whole), posix.basename(whole)];
      return path !== null && /^\w+\.py$/.test(name) && fnmatches(name, pattern) && ancestors(path).every(isPackage);
    };
  },
  rules: [
    neverOn("help"),
    noNewFilter("-k"),
    noNewTarget((target) => /\.[A-Z]/.test(target)),
    warningsStayErrors,
    assertsStayOn,
  ],
};

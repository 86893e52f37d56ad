import { posix } from "node:path";
import { MAKEFILES } from "../../../core/stacks/task-runners.ts";
import { shellQuote } from "../../../core/text.ts";
import { isAmong, type Names } from "../names.ts";
import { joinPath } from "../paths.ts";
import { matches } from "../patterns.ts";
import { TOOLS } from "../tools/tools.ts";
import { readConfig } from "./config.ts";
import { recipeLines } from "./make.ts";
import type { Plan } from "./plan.ts";
import { Settings } from "./settings.ts";
import type { Variables } from "./shell.ts";

/** A call is a piece of shell that a package manager or `make` runs. */
export interface Call {
  script: string;
  folder: string;
  variables?: Variables;
  /** An ignored call is one whose caller carries on when it fails. */
  ignored?: boolean;
}

export async function packageCalls(plan: Plan, manager: string, args: string[], from: string): Promise<Call[]> {
  const [moved, others] = takeFlag(args, "--prefix -C --dir --cwd");
  // The guard cannot tell which packages a filter picks, so it assumes all of them.
  const [picked, rest] = takeFlag(others, manager === "npm" ? "-w --workspace" : "-F --filter");
  const top = joinPath(from, moved ?? "");
  const at = rest.findIndex((arg) => !isAmong(arg, "-* run run-script"));
  const wanted = rest[at] === "t" ? "test" : (rest[at] ?? "");
  const passed = commandLine(passedOn(manager, rest.slice(at + 1)));
  const isRecursive = picked || ownWords(rest).some((arg) => isAmong(arg, "-r --recursive -ws --workspaces"));
  const folders = isRecursive
    ? plan.tree.paths.filter((path) => matches(path, joinPath(top, "*/**/package.json"))).map(posix.dirname)
    : [top];
  const [npmrc, ...manifests] = await Promise.all([
    read(plan, joinPath(top, ".npmrc")),
    ...folders.map((folder) => read(plan, joinPath(folder, "package.json"), "scripts")),
  ]);
  const setting = (name: string): string | undefined => npmrc.get(name)[0]?.replace(/^"(.*)"$/, "$1");
  if (!(setting("script-shell") ?? "sh").endsWith("sh")) return [];
  const options = setting("node-options");
  const variables: Variables = options ? { NODE_OPTIONS: options } : {};
  const stages = setting("ignore-scripts") === "true" ? [""] : ["pre", "", "post"];

  return manifests.flatMap((manifest, index) => {
    const folder = folders[index] ?? top;
    const scripts = new Map(manifest.all.map(({ name, values }) => [name, values[0]]));
    const names = [...scripts.keys()].filter((name) => name === wanted || matches(name, wanted));
    if (names.length === 0 && manager !== "npm" && TOOLS.has(wanted)) return { script: `${wanted} ${passed}`, folder };
    return names.flatMap((name) =>
      stages.flatMap((stage): Call | [] => {
        const script = scripts.get(stage + name);
        return script ? { script: stage === "" ? `${script} ${passed}` : script, folder, variables } : [];
      }),
    );
  });
}

export async function makeCalls({ tree, sources }: Plan, args: string[], from: string): Promise<Call[]> {
  const [moved, others] = takeFlag(args, "-C");
  const [chosen, rest] = takeFlag(others, "-f");
  const folder = joinPath(from, moved ?? "");
  const names = chosen ? [chosen] : MAKEFILES;
  const path = names.map((name) => joinPath(folder, name)).find((each) => tree.has(each));
  if (!path) return [];
  const includes = (await tree.text(path)).matchAll(/^-?include +(\S+)/gm);
  const paths = [path, ...Array.from(includes, ([, name = ""]) => joinPath(folder, name))];
  for (const each of paths) sources.add(each);
  const texts = await Promise.all(paths.map((each) => tree.text(each)));
  return recipeLines(texts.join("\n"), rest).map((line) => ({ ...line, folder }));
}

/** Quotes each word, and leaves `NAME=value` an assignment. */
export function commandLine(words: string[]): string {
  return words
    .map((word) => word.replace(/^(\w+=)?(.*)$/s, (_, name = "", value) => name + shellQuote(value)))
    .join(" ");
}

/** Returns the arguments that reach the script. npm keeps the flags before a `--` for itself. */
function passedOn(manager: string, args: string[]): string[] {
  if (manager !== "npm") return args;
  return args.includes("--") ? args.slice(args.indexOf("--") + 1) : args.filter((arg) => !arg.startsWith("-"));
}

function ownWords(args: string[]): string[] {
  return args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
}

async function read({ tree, sources }: Plan, path: string, section?: string): Promise<Settings> {
  sources.add(path);
  return (await readConfig(tree, path, section)) ?? new Settings();
}

function takeFlag(args: string[], flags: Names): [value: string | undefined, rest: string[]] {
  const at = ownWords(args).findIndex((arg) => isAmong(arg.replace(/=.*/s, ""), flags));
  if (at < 0) return [undefined, args];
  const attached = args[at]?.split("=")[1];
  return attached ? [attached, args.toSpliced(at, 1)] : [args[at + 1], args.toSpliced(at, 2)];
}

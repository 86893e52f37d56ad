import { posix } from "node:path";
import { shellQuote } from "../../core/text.ts";
import { matches, within } from "../paths.ts";
import type { Tree } from "../tree.ts";
import { readConfig, type Settings } from "./config.ts";
import { recipeLines } from "./make.ts";
import type { Variables } from "./shell.ts";
import { TOOLS } from "./tools.ts";

/** A piece of shell that a package manager or `make` runs. */
export interface Call {
  script: string;
  folder: string;
  variables?: Variables;
  /** Its failure is passed over. */
  ignored?: boolean;
}

/** Each file that is read is added to `sources`. */
interface Reading {
  tree: Tree;
  sources: Set<string>;
}

export async function packageCalls(reading: Reading, manager: string, args: string[], from: string): Promise<Call[]> {
  const [moved, rest] = takeFlag(args, /^(?:--prefix|-C|--dir|--cwd)$/);
  const top = within(from, moved ?? "");
  const at = rest.findIndex((arg) => !/^(?:-|run$|run-script$)/.test(arg));
  const wanted = (rest[at] ?? "").replace(/^t$/, "test");
  const passed = commandLine(passedOn(manager, rest.slice(at + 1)));
  const isRecursive = rest.some((arg) => /^(?:-r|--recursive|-ws|--workspaces)$/.test(arg));
  const folders = isRecursive
    ? reading.tree.paths.filter((path) => matches(path, within(top, "*/**/package.json"))).map(posix.dirname)
    : [top];
  const [npmrc, ...manifests] = await Promise.all([
    read(reading, within(top, ".npmrc")),
    ...folders.map((folder) => read(reading, within(folder, "package.json"))),
  ]);
  const setting = (name: string): string | undefined => npmrc.get(name)?.[0]?.replace(/^"(.*)"$/, "$1");
  if (!(setting("script-shell") ?? "sh").endsWith("sh")) return [];
  const options = setting("node-options");
  const variables: Variables = options ? { NODE_OPTIONS: options } : {};
  const stages = setting("ignore-scripts") === "true" ? [""] : ["pre", "", "post"];

  return manifests.flatMap((manifest, index) => {
    const folder = folders[index] ?? top;
    const names = [...manifest.keys()].filter((key) => matches(key, `scripts.${wanted}`));
    if (names.length === 0 && manager !== "npm" && TOOLS.has(wanted)) return { script: `${wanted} ${passed}`, folder };
    return names.flatMap((name) =>
      stages.flatMap((stage): Call | [] => {
        const script = manifest.get(name.replace(".", `.${stage}`))?.[0];
        return script ? { script: stage === "" ? `${script} ${passed}` : script, folder, variables } : [];
      }),
    );
  });
}

export async function makeCalls({ tree, sources }: Reading, args: string[], from: string): Promise<Call[]> {
  const [moved, others] = takeFlag(args, /^-C$/);
  const [chosen, rest] = takeFlag(others, /^-f$/);
  const folder = within(from, moved ?? "");
  const names = chosen ? [chosen] : ["GNUmakefile", "makefile", "Makefile"];
  const path = names.map((name) => within(folder, name)).find((each) => tree.has(each));
  if (!path) return [];
  const includes = (await tree.text(path)).matchAll(/^-?include +(\S+)/gm);
  const paths = [path, ...Array.from(includes, ([, name = ""]) => within(folder, name))];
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

/** npm keeps the flags before a `--` for itself. */
function passedOn(manager: string, args: string[]): string[] {
  if (manager !== "npm") return args;
  return args.includes("--") ? args.slice(args.indexOf("--") + 1) : args.filter((arg) => !arg.startsWith("-"));
}

async function read({ tree, sources }: Reading, path: string): Promise<Settings> {
  sources.add(path);
  return (tree.has(path) && (await readConfig(tree, path))) || new Map();
}

function takeFlag(args: string[], flag: RegExp): [value: string | undefined, rest: string[]] {
  const at = args.findIndex((arg) => flag.test(arg));
  return at < 0 ? [undefined, args] : [args[at + 1], args.toSpliced(at, 2)];
}

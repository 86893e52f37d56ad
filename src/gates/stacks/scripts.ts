// Reads the commands that a project has named, for each program that runs such commands.
import { parse as parseJsonc } from "jsonc-parser/lib/esm/main.js";
import { parse as parseYaml } from "yaml";
import { type Folder, field, type ScriptRunner, strings } from "../../core/stacks/stack.ts";
import { JUSTFILES, MAKEFILES, TASKFILES } from "../../core/stacks/task-runners.ts";
import { ignoringErrors } from "../../system/ignore-errors.ts";
import { parseMakefile } from "../guard/checks/make.ts";

/** A script's text has the names of those that it calls, each on a line of its own or after a runner. */
type Scripts = [name: string, text: string, isOnlyCalled?: boolean][];

type Files = Pick<Folder, "has" | "read" | "data">;

const SHELL_FILE = /[\w./-]{1,200}\.(?:ba)?sh\b/g;
const JUST_RECIPE = /^@?([\w-]+)((?: +[^:\n]*)?):(?!=)(.*)((?:\n(?:[ \t].*)?)*)/gm;
const CALL = /(?:^|@|\b(?:run|run-[sp]|npm-run-all2?|pnpm|yarn|task|just|make|composer) |npm:)((?:[\w:.*-]+ ?)+)/gm;

const READERS: Record<ScriptRunner, (folder: Files) => Scripts> = {
  npm(folder) {
    const scripts = entries(field(folder.data("package.json"), "scripts")).flatMap(([name, text]): Scripts => {
      const isReal = typeof text === "string" && text.trim() !== "" && !/^echo .*no test specified/.test(text);
      return isReal ? [[name, text]] : [];
    });
    return scripts.map(([name, text]) => [name, `${text}\npre${name}\npost${name}`]);
  },
  composer: (folder) =>
    entries(field(folder.data("composer.json"), "scripts")).map(([name, text]) => [name, strings(text).join("\n")]),
  deno: (folder) =>
    entries(field(folder.data("deno.json") ?? folder.data("deno.jsonc"), "tasks")).map(([name, task]) => [
      name,
      [task, field(task, "command"), field(task, "dependencies")].flatMap(strings).join("\n"),
    ]),
  make(folder) {
    const { rules } = parseMakefile(folder.read(...firstOf(folder, MAKEFILES)));
    return [...rules].map(([name, { needs, recipe }]) => [name, [...needs, ...recipe].join("\n")]);
  },
  just: (folder) =>
    [...folder.read(...firstOf(folder, JUSTFILES)).matchAll(JUST_RECIPE)].flatMap(
      ([, name = "", parameters = "", needs = "", body]): Scripts => {
        const isRequired = /(?:^| )[+$]*\w[\w-]*(?: |$)/.test(parameters.replace(/ *= *(?:"[^"]*"|'[^']*'|\S+)/g, "="));
        return [[name, `${needs.replace(/[()&]/g, "").trim()}${body}`, isRequired]];
      },
    ),
  task: (folder) =>
    firstOf(folder, TASKFILES)
      .flatMap((file) => entries(field(folder.data(file), "tasks")))
      .map(([name, task]) => {
        const steps = [task, ...["dir", "deps", "cmd", "cmds"].map((key) => field(task, key))].flat();
        return [
          name,
          steps.flatMap((step) => [step, field(step, "cmd"), field(step, "task")].flatMap(strings)).join("\n"),
          ["internal", "requires", "prompt", "watch"].some((key) => field(task, key)),
        ];
      }),
};

/** Gives each script's text, followed by that of every script and shell file that it calls. */
export function readScripts(folder: Files, runner: ScriptRunner): Map<string, string> {
  const all = READERS[runner](folder);
  const scripts = new Map(all.map(([name, text]) => [name, text]));
  const called = (text: string): string[] =>
    [...text.matchAll(CALL)]
      .flatMap(([, names = ""]) => names.split(" "))
      .flatMap((name) => (name.includes("*") ? [...scripts.keys()].filter(startsLike(name)) : name))
      .filter((name) => scripts.has(name));
  const calls = new Map([...scripts].map(([name, text]) => [name, name.startsWith(".") ? [] : called(text)]));
  const wholeText = (name: string): string => {
    const reached = new Set([name]);
    for (const each of reached) for (const next of calls.get(each) ?? []) reached.add(next);
    const text = [...reached].map((each) => scripts.get(each)).join("\n");
    return [text, ...[...new Set(text.match(SHELL_FILE))].map((path) => readCommands(folder, path))].join("\n");
  };
  // A generated Makefile has thousands of rules for files, which nothing asks about.
  const names = all.flatMap(([name, , isOnlyCalled]) => (/^\.?[\w:-]+$/.test(name) && !isOnlyCalled ? name : []));
  return new Map(names.map((name) => [name, wholeText(name)]));
}

/** Returns a script file's text without its lines of comment. */
export function readCommands(folder: Files, path: string): string {
  return folder.read(path.replace(/^\.\//, "")).replace(/^[ \t]*#.*/gm, "");
}

/** Returns what a JSON or YAML file holds, or undefined if it is broken. */
export function parseData(path: string, text: string): unknown {
  if (/\.ya?ml$/.test(path)) return ignoringErrors(() => parseYaml(text, { merge: true, logLevel: "error" }));
  return path.startsWith("deno.") ? parseJsonc(text) : ignoringErrors(() => JSON.parse(text));
}

function startsLike(glob: string): (name: string) => boolean {
  const start = glob.slice(0, glob.indexOf("*"));
  return (name) => start !== "" && name.startsWith(start);
}

export function entries(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

function firstOf(folder: Files, names: string[]): string[] {
  return names.filter((name) => folder.has(name)).slice(0, 1);
}

import { SCRIPT_FILES } from "../../../core/stacks/task-runners.ts";
import { withoutBom } from "../../../system/files/text-file.ts";
import { parseData, readScripts } from "../../stacks/scripts.ts";
import { joinPath } from "../paths.ts";
import type { Call } from "./calls.ts";
import type { Plan } from "./plan.ts";

const STARTS_SCRIPT = /^(?=(\w+))(?:just|task|deno task|composer(?: run| run-script)?)(?: -\S+)* (\w[\w:-]*)/;
const TEMPLATE = /\{\{[^{}]*\}\}/g;

/** Follows a script of just, Task, Deno or Composer. Resolves to null for any other command, and for an unknown script. */
export async function namedScriptCalls(
  { tree, sources }: Plan,
  words: string[],
  folder: string,
): Promise<Call[] | null> {
  const [, program, name] = STARTS_SCRIPT.exec(words.join(" ")) ?? [];
  if (!program || !name) return null;
  const runner = program as keyof typeof SCRIPT_FILES;
  const file = SCRIPT_FILES[runner].find((each) => tree.has(joinPath(folder, each)));
  if (!file) return null;
  const text = withoutBom(await tree.text(joinPath(folder, file))).replaceAll("\r\n", "\n");
  const files = {
    has: (path: string) => path === file,
    read: (path: string) => (path === file ? text : ""),
    data: (path: string) => (path === file ? parseData(file, text) : undefined),
  };
  const scripts = readScripts(files, runner);
  const script = scripts.get(name)?.replace(TEMPLATE, "");
  // `composer install` and the like are not scripts. A recipe may come from an import, which this file names.
  if (script !== undefined || runner !== "composer") sources.add(joinPath(folder, file));
  if (script === undefined) return null;
  // Each line is a command of its own, unless the recipe is one program.
  const lines = /^\s*#!/m.test(script) ? [script] : script.replaceAll("\\\n", " ").split("\n");
  // A line that only names other scripts is no command, and their text follows it. A script may be named after its tool.
  const isScript = (word: string): boolean => scripts.get(word)?.trim().startsWith(word) === false;
  return lines
    .map((line) => ({ script: line.replace(/^[\s@-]+/, ""), folder, ignored: /^[\s@]*-/.test(line) }))
    .filter((call) => !call.script.split(" ").every(isScript));
}

import { basename, relative, resolve } from "node:path";
import type { Activity } from "../../core/events.ts";
import type { Input } from "../../core/settings.ts";

/** One of these patterns precedes a file's name in a shell command that writes the file. */
const WRITERS = [
  String.raw`>[>|]?\s*`,
  String.raw`\b(?:tee|rm|unlink|mv|truncate|patch|sponge|ed|git (?:checkout|restore))\s[^;&|\n]*?`,
  String.raw`\b(?:sed|perl|ruby|g?awk)\s(?:[^\n]*\s)?(?:-\w*i|--in-place)[^\n]*?`,
  String.raw`\b(?:cp|ln|install)\s[^;&|\n]*?[^-\s;&|]\S*\s+(?=\S+\s*(?:$|[;&|\n]))`,
  String.raw`\b(?:write|append|unlink|rm)\w*\(\s*`,
];
/** This pattern follows a file's name in a script that writes the file. */
const WRITTEN = String.raw`["']\s*(?:,\s*(?:mode=)?["'][wa]|\)\.(?:write|unlink))`;
const LONGEST_COMMAND = 20_000;

/** Returns those of `paths`, which are relative to the root, that a tool event shows being written. */
export function writtenBy(activity: Activity, paths: string[], { root, cwd }: Pick<Input, "root" | "cwd">): string[] {
  if (activity.kind !== "tool") return [];
  const edited = (activity.writes ?? []).map((path) => relative(root, resolve(cwd, path)));
  const command = activity.shell ? activity.detail.slice(0, LONGEST_COMMAND) : "";
  return paths.filter((path) => edited.includes(path) || commandWrites(command, basename(path)));
}

function commandWrites(command: string, name: string): boolean {
  if (!command.includes(name)) return false;
  const file = String.raw`(?<![\w.-])${name.replace(/\W/g, "\\$&")}(?![\w.-])`;
  return new RegExp(String.raw`(?:${WRITERS.join("|")})["']?(?:[^\s;&|]{0,300}/)?${file}|${file}${WRITTEN}`).test(
    command,
  );
}

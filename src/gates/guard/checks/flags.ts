import { isAmong } from "../names.ts";
import type { Tool } from "../tools/tool.ts";
import type { Orders } from "./orders.ts";

const SUBCOMMANDS = "run watch dev check ci lint format discover report check-coverage";
const SWITCHES = "--coverage --run --silent --verbose --globals --ci --runInBand --workspace --release --no-*";

/** Sorts a command line into settings and targets. `isPath` tells a file or folder from a flag's value. */
export function readFlags(words: string[], tool: Tool, isPath: (word: string) => boolean, into: Orders): void {
  const { valued = "", greedy = "", aliases = {} } = tool;
  const rest = words.filter((word) => word !== "--" && word !== "");
  const takes = (flag: string, next: string | undefined): boolean => {
    if (next === undefined || /^-\D/.test(next)) return false;
    if (isAmong(flag, `${valued} ${greedy}`) || /^(?:true|false|\d+)$/.test(next)) return true;
    return flag.startsWith("--") && !isAmong(flag, SWITCHES) && !isPath(next);
  };

  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (!word.startsWith("-")) {
      if (!isAmong(word, SUBCOMMANDS) && !/[$`]/.test(word)) into.targets.push(word);
      continue;
    }
    const [flag, attached] = split(word, valued);
    const name = aliases[flag] ?? (flag.length === 2 ? flag : flag.replace(/^-+/, ""));
    into.settings.add(name, attached ?? ((takes(flag, rest[0]) && rest.shift()) || "true"));
    while (isAmong(flag, greedy) && takes(flag, rest[0])) into.settings.add(name, rest.shift() ?? "");
  }
}

/** `--flag=value`, or a short flag and its value in one word, such as `-Werror`. */
function split(word: string, valued: string): [flag: string, value?: string] {
  const [, flag = word, value] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
  const isGlued = flag.length > 2 && isAmong(word.slice(0, 2), valued);
  return isGlued ? [word.slice(0, 2), word.slice(2)] : [flag, value];
}

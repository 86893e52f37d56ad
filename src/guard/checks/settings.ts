import { posix } from "node:path";
import { within } from "../paths.ts";
import type { Tree } from "../tree.ts";
import { readConfig, type Settings, set, valuesOf } from "./config.ts";
import { type Command, commandsOf } from "./shell.ts";
import { COVERAGE_PY, type Tool } from "./tools.ts";

/** What a tool is told, by its command line, its environment and its files. */
export interface Orders {
  /** Arguments that are not flags. */
  targets: string[];
  settings: Settings;
  /** The files that were read. */
  configs: string[];
  /** Which releases of the linter and its plugins the project asks for. */
  releases?: string;
}

const SUBCOMMAND = /^(?:run|watch|check|ci|lint|format|discover|report|check-coverage)$/;
const SWITCH = /^(?:coverage|run|silent|verbose|globals|ci|runInBand|workspace|release|no-[\w-]+)$/;
const MAX_EXTENDS = 5;

export async function ordersFor(tree: Tree, name: string, tool: Tool, command: Command): Promise<Orders> {
  const { folder, variables, words } = command;
  const orders: Orders = { targets: [], settings: new Map(), configs: [] };
  const { settings } = orders;
  const exists = (word: string): boolean => {
    const path = within(folder, word.split("::")[0] ?? "");
    return /^\.$|\*|\.\.\.$/.test(word) || tree.paths.some((each) => each === path || each.startsWith(`${path}/`));
  };
  const read = async (sources: string[], depth = 0): Promise<void> => {
    for (const [file = "", section] of sources.map((source) => source.split("#"))) {
      const path = within(folder, file);
      const found = tree.has(path) && (await readConfig(tree, path, section));
      if (!found) continue;
      orders.configs.push(path);
      // The file's own settings replace those that it extends, and flags replace both.
      for (const [long, values] of found) {
        const key = long.replace(/^(?:compilerOptions|pytest|ini_options|mypy)\./, "");
        if (!settings.has(key)) set(settings, key, ...values);
        else if (/exclude|ignore/i.test(key) && depth === 0) set(settings, key, ...values);
      }
      const bases = (found.get("extends") ?? []).filter((base) => base.startsWith(".") && depth < MAX_EXTENDS);
      for (const base of bases)
        await read(
          [base, `${base}.json`].map((each) => posix.join(posix.dirname(file), each)),
          depth + 1,
        );
      return;
    }
  };
  const readFlags = (line: string): void => {
    parseFlags(commandsOf(`tool ${line}`, "", {})[0]?.words.slice(1) ?? [], tool, exists, orders);
  };

  parseFlags(words, tool, exists, orders);
  const chosen = valuesOf(settings, tool.role === "types" ? /^(?:p|project|configfile)$/ : /^(?:c|config|rcfile)$/)[0];
  const section = name === "vitest" ? "#test" : name === "pytest" && chosen?.endsWith(".toml") ? "#tool.pytest" : "";
  await read(chosen ? [chosen + section, `${chosen}/tsconfig.json`] : (tool.configs ?? []));
  for (const file of tool.also ?? []) await read([file]);
  if (tool.role === "lint") {
    const wanted = await readConfig(tree, within(folder, "package.json"), "devDependencies");
    orders.releases = [...(wanted ?? [])].filter(([dependency]) => /lint|^xo$|biome/.test(dependency)).join();
  }
  if (name === "node --test") readFlags(variables.NODE_OPTIONS ?? "");
  if (name === "go test") readFlags(variables.GOFLAGS ?? "");
  if (name === "pytest") {
    readFlags([...(settings.get("addopts") ?? []), variables.PYTEST_ADDOPTS ?? ""].map(keepTogether).join(" "));
    for (const [key = "", value = ""] of valuesOf(settings, /^(?:o|overrideini)$/).map((pair) => pair.split("="))) {
      settings.set(key, [value]);
    }
    if (variables.PYTHONOPTIMIZE) set(settings, "PYTHONOPTIMIZE", "true");
    if (settings.has("cov")) await read(settings.get("cov-config") ?? COVERAGE_PY);
  }
  return orders;
}

/** In a list of options, `"not slow"` is one word, where `-m "not slow"` is two. */
function keepTogether(option: string): string {
  return /^[^-"'].* /.test(option) && !/ -/.test(option) ? `"${option}"` : option;
}

function parseFlags(args: string[], tool: Tool, exists: (word: string) => boolean, into: Orders): void {
  const rest = args.filter((arg) => arg !== "--" && arg !== "");
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, dashes, flag, value] = /^(--?)([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const next = rest[0];
    if (flag === undefined) {
      if (!SUBCOMMAND.test(word) && !/[$`]/.test(word)) into.targets.push(word);
    } else if (value !== undefined) set(into.settings, flag, value);
    else if (dashes === "-" && /^[km]./.test(flag) && tool.valued?.test("k"))
      set(into.settings, flag.charAt(0), flag.slice(1));
    else if (next === undefined || /^-\D/.test(next)) set(into.settings, flag, "true");
    else {
      // Of a flag that is not known, the next word is the value unless it names files.
      const takesNext = tool.valued?.test(flag) || (dashes === "--" && !SWITCH.test(flag) && !exists(next));
      set(into.settings, flag, (takesNext && rest.shift()) || "true");
    }
  }
}

import { posix } from "node:path";
import { isAmong } from "../names.ts";
import { joinPath } from "../paths.ts";
import type { Tool } from "../tools/tool.ts";
import type { Tree } from "../tree.ts";
import { readConfig } from "./config.ts";
import { Settings } from "./settings.ts";
import { type Command, commandsOf } from "./shell.ts";

/** A tool gets its options from its command line, its environment and its config files. */
export interface ToolOptions {
  /** The targets are the arguments that are not flags. */
  targets: string[];
  settings: Settings;
  configs: string[];
  /** The project asks for these versions of the tool and its plugins, each as `name@range`. */
  releases: string[];
}

const MAX_EXTENDS = 5;

const SUBCOMMANDS = "run watch dev check ci lint format discover report check-coverage";
const SWITCHES = "--coverage --run --silent --verbose --globals --ci --runInBand --workspace --release --no-*";

export function plainOptions(targets: string[]): ToolOptions {
  return { targets, settings: new Settings(), configs: [], releases: [] };
}

export async function readToolOptions(tree: Tree, tool: Tool, command: Command): Promise<ToolOptions> {
  const reader = new OptionsReader(tree, tool, command);
  reader.flags(command.words);
  if (tool.variable) reader.line(command.variables[tool.variable] ?? "");
  await (tool.configure ? tool.configure(reader) : reader.defaultConfigs());
  if (tool.packages) await reader.releases(tool.packages);
  return reader.options;
}

/** The value that is read first wins: flags outrank a file, and a file outranks those that it extends. */
export class OptionsReader {
  readonly options = plainOptions([]);
  readonly command: Command;
  readonly tree: Tree;
  readonly #tool: Tool;

  constructor(tree: Tree, tool: Tool, command: Command) {
    this.tree = tree;
    this.#tool = tool;
    this.command = command;
  }

  flags(words: string[]): void {
    const isPath = (word: string): boolean =>
      isAmong(word, ". *... *::*") || word.includes("*") || this.tree.holds(joinPath(this.command.folder, word));
    const { valueFlags = "", listFlags = "", aliases = {} } = this.#tool;
    const { settings } = this.options;
    const rest = words.filter((word) => word !== "--" && word !== "");
    const takes = (flag: string, next: string | undefined): boolean => {
      if (next === undefined || /^-\D/.test(next)) return false;
      if (isAmong(flag, `${valueFlags} ${listFlags}`) || /^(?:true|false|\d+)$/.test(next)) return true;
      return flag.startsWith("--") && !isAmong(flag, SWITCHES) && !isPath(next);
    };

    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      if (!word.startsWith("-")) {
        if (!isAmong(word, SUBCOMMANDS) && !/[$`]/.test(word)) this.options.targets.push(word);
        continue;
      }
      const [flag, attached] = split(word, valueFlags);
      const name = aliases[flag] ?? (flag.length === 2 ? flag : flag.replace(/^-+/, ""));
      settings.add(name, attached ?? ((takes(flag, rest[0]) && rest.shift()) || "true"));
      while (isAmong(flag, listFlags) && takes(flag, rest[0])) settings.add(name, rest.shift() ?? "");
    }
  }

  line(text: string): void {
    this.flags(commandsOf(`tool ${text.replaceAll("\n", " ")}`, "", {})[0]?.words.slice(1) ?? []);
  }

  async defaultConfigs(): Promise<void> {
    const { configFlag = "config", configs = [], extraConfigs = [] } = this.#tool;
    const [chosen] = this.options.settings.get(configFlag);
    await this.config(chosen ? [chosen, ...configs.map((file) => `${chosen}/${file}`)] : configs);
    for (const file of extraConfigs) await this.config([file]);
  }

  /** Reads the first candidate (`file` or `file#section`) that exists, and returns its path. */
  async config(candidates: string[], depth = 0): Promise<string | undefined> {
    for (const [file = "", section] of candidates.map((each) => each.split("#"))) {
      const path = joinPath(this.command.folder, file);
      const found = !this.options.configs.includes(path) || section ? await readConfig(this.tree, path, section) : null;
      if (!found) continue;
      this.options.configs.push(path);
      this.#merge(found, depth === 0);
      for (const base of depth < MAX_EXTENDS ? found.get("extends") : []) {
        const beside = posix.join(posix.dirname(file), base);
        if (base.startsWith(".")) await this.config([beside, `${beside}.json`], depth + 1);
      }
      return path;
    }
    return undefined;
  }

  async releases(packages: string): Promise<void> {
    const wanted = await readConfig(this.tree, joinPath(this.command.folder, "package.json"), "devDependencies");
    this.options.releases = wanted?.named(packages).map(({ name, values }) => `${name}@${values[0]}`) ?? [];
  }

  /** Exclusions on the command line add to those of the tool's own file. */
  #merge(found: Settings, isOwnFile: boolean): void {
    const { settings } = this.options;
    const { section } = this.#tool;
    const taken = new Set(settings.all.map(({ name }) => name));
    for (const { name: long, values } of found.all) {
      const name = section && long.startsWith(`${section}.`) ? long.slice(section.length + 1) : long;
      if (taken.has(name) && !(isOwnFile && /exclude|ignore/i.test(name))) continue;
      for (const value of values) settings.add(name, value);
    }
  }
}

/** Splits `--flag=value`, or a short flag and its value in one word, such as `-Werror`. */
function split(word: string, valueFlags: string): [flag: string, value?: string] {
  const [, flag = word, value] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
  const isGlued = flag.length > 2 && isAmong(word.slice(0, 2), valueFlags);
  return isGlued ? [word.slice(0, 2), word.slice(2)] : [flag, value];
}

import { posix } from "node:path";
import { isAmong } from "../names.ts";
import { within } from "../paths.ts";
import type { Tool } from "../tools/tool.ts";
import type { Tree } from "../tree.ts";
import { readConfig } from "./config.ts";
import { readFlags } from "./flags.ts";
import { Settings } from "./settings.ts";
import { type Command, commandsOf } from "./shell.ts";

/** What a tool is told, by its command line, its environment and its files. */
export interface Orders {
  /** Arguments that are not flags. */
  targets: string[];
  settings: Settings;
  /** The files that were read. */
  configs: string[];
  /** The releases of the tool and its plugins that the project asks for, each as `name@range`. */
  releases: string[];
}

const MAX_EXTENDS = 5;

export function plainOrders(targets: string[]): Orders {
  return { targets, settings: new Settings(), configs: [], releases: [] };
}

export async function ordersFor(tree: Tree, tool: Tool, command: Command): Promise<Orders> {
  const reader = new OrdersReader(tree, tool, command);
  reader.flags(command.words);
  if (tool.variable) reader.line(command.variables[tool.variable] ?? "");
  await (tool.configure ? tool.configure(reader) : reader.usualConfigs());
  if (tool.packages) await reader.releases(tool.packages);
  return reader.orders;
}

/** What is read first holds: flags outrank a file, and a file outranks those that it extends. */
export class OrdersReader {
  readonly orders = plainOrders([]);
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
      isAmong(word, ". *... *::*") || word.includes("*") || this.tree.holds(within(this.command.folder, word));
    readFlags(words, this.#tool, isPath, this.orders);
  }

  /** Flags in one string, as a shell would split it. */
  line(text: string): void {
    this.flags(commandsOf(`tool ${text.replaceAll("\n", " ")}`, "", {})[0]?.words.slice(1) ?? []);
  }

  async usualConfigs(): Promise<void> {
    const { configFlag = "config", configs = [], also = [] } = this.#tool;
    const [chosen] = this.orders.settings.get(configFlag);
    await this.config(chosen ? [chosen, ...configs.map((file) => `${chosen}/${file}`)] : configs);
    for (const file of also) await this.config([file]);
  }

  /** Reads the first that exists of some `file` or `file#section`, and gives its path. */
  async config(candidates: string[], depth = 0): Promise<string | undefined> {
    for (const [file = "", section] of candidates.map((each) => each.split("#"))) {
      const path = within(this.command.folder, file);
      const found = !this.orders.configs.includes(path) || section ? await readConfig(this.tree, path, section) : null;
      if (!found) continue;
      this.orders.configs.push(path);
      this.#adopt(found, depth === 0);
      for (const base of depth < MAX_EXTENDS ? found.get("extends") : []) {
        const beside = posix.join(posix.dirname(file), base);
        if (base.startsWith(".")) await this.config([beside, `${beside}.json`], depth + 1);
      }
      return path;
    }
    return undefined;
  }

  async releases(packages: string): Promise<void> {
    const wanted = await readConfig(this.tree, within(this.command.folder, "package.json"), "devDependencies");
    this.orders.releases = wanted?.named(packages).map(({ name, values }) => `${name}@${values[0]}`) ?? [];
  }

  /** Exclusions on the command line add to those of the tool's own file. */
  #adopt(found: Settings, isOwnFile: boolean): void {
    const { settings } = this.orders;
    const { section } = this.#tool;
    const taken = new Set(settings.all.map(({ name }) => name));
    for (const { name: long, values } of found.all) {
      const name = section && long.startsWith(`${section}.`) ? long.slice(section.length + 1) : long;
      if (taken.has(name) && !(isOwnFile && /exclude|ignore/i.test(name))) continue;
      for (const value of values) settings.add(name, value);
    }
  }
}

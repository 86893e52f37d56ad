import { posix } from "node:path";
import { shellQuote } from "../../core/text.ts";
import { languageOf, matches, within } from "../paths.ts";
import type { Tree } from "../tree.ts";
import { readConfig, type Settings } from "./config.ts";
import { recipeLines } from "./make.ts";
import { type Orders, ordersFor } from "./settings.ts";
import { type Command, commandsOf, positional } from "./shell.ts";
import { type Role, TOOLS } from "./tools.ts";

/** One program that a check comes down to. */
export interface Step extends Command, Orders {
  check: string;
  tool: string;
  /** A `script` is a file of the project's own, and is its first target. */
  role: Role | "script" | "other";
}

export interface Plan {
  tree: Tree;
  steps: Step[];
  /** Every file that has a say in the steps. */
  sources: Set<string>;
  /** What the checks delete on their way, as paths or globs. */
  removed: string[];
}

const WRAPPER =
  /^(?:(?:npx|bunx|pnpx|uvx|env|cross-env|exec|time|command|nice|xvfb-run|dotenv|(?:npm|pnpm|yarn) (?:exec|dlx)|(?:uv|poetry|pipenv|pdm|hatch) run|timeout \S+)(?: -\S*)*) /;
const INTERPRETER = /^(?:node|tsx|ts-node|bun|python[\d.]*)$/;
export const VERIFIES = /test|spec|check|verif|lint|valid|\bci\b/i;
const MAX_DEPTH = 12;
const MAX_STEPS = 500;

/** Follows checks through package scripts, Makefiles and shell scripts. */
export async function planOf(tree: Tree, folder: string, checks: string[]): Promise<Plan> {
  const plan: Plan = { tree, steps: [], sources: new Set(), removed: [] };
  for (const check of checks) {
    await new Follower(plan, check).script(check, { words: [], folder, variables: { CI: "true" }, gates: true });
  }
  return plan;
}

class Follower {
  readonly #plan: Plan;
  readonly #check: string;
  readonly #open: string[] = [];

  constructor(plan: Plan, check: string) {
    this.#plan = plan;
    this.#check = check;
  }

  async script(text: string, caller: Command): Promise<void> {
    const key = `${caller.folder}\n${text}`;
    if (this.#open.includes(key) || this.#open.length > MAX_DEPTH || this.#plan.steps.length > MAX_STEPS) return;
    this.#open.push(key);
    for (const command of commandsOf(text, caller.folder, caller.variables)) {
      await this.#command({ ...command, gates: command.gates && caller.gates });
    }
    this.#open.pop();
  }

  async #command(command: Command): Promise<void> {
    const [program = "", ...args] = command.words;
    const name = posix
      .basename(program)
      .replace(/^py\.test$|^pytest-3$/, "pytest")
      .replace(/^_mocha$/, "mocha");
    const run = (words: string[]): Promise<void> => this.#command({ ...command, words });
    const wrapper = WRAPPER.exec([name, ...args].join(" "))?.[0];
    if (wrapper) return this.script(line(command.words.slice(wrapper.split(" ").length - 1)), command);
    if (this.#plan.tree.has(within(command.folder, program)) && program.includes("/")) return this.#file(command);
    if (/^(?:(?:ba|z|da)?sh|source|\.)$/.test(name)) {
      const at = args.findIndex((arg) => !arg.startsWith("-") && arg !== "pipefail");
      const options = `set ${args.slice(0, at).join(" ")}\n`;
      if (/-\w*c/.test(options)) return this.script(options + args[at], command);
      return this.#file({ ...command, words: args.slice(at) }, options);
    }
    if (TOOLS.has(`${name} ${args[0]}`)) return this.#step(`${name} ${args[0]}`, command, args.slice(1));
    if (/^(?:npm|pnpm|yarn)$/.test(name) || (name === "bun" && args[0] === "run"))
      return this.#package(name, args, command);
    if (/^(?:run-[sp]|npm-run-all2?|concurrently)$/.test(name)) {
      for (const job of args.filter((arg) => !arg.startsWith("-"))) {
        await this.script(job.includes(" ") ? job : `npm run '${job.replace(/^npm:/, "")}'`, command);
      }
      return;
    }
    if (name === "rm") {
      const paths = args.filter((arg) => /^[^-/$`][^$`]*$/.test(arg));
      this.#plan.removed.push(...paths.map((path) => within(command.folder, path)));
      return;
    }
    if (name === "make") return this.#make(args, command);
    if (INTERPRETER.test(name)) {
      if (args.includes("--test"))
        return this.#step(
          "node --test",
          command,
          args.filter((arg) => arg !== "--test"),
        );
      const variables = {
        ...command.variables,
        ...(args.some((arg) => /^-OO?$/.test(arg)) && { PYTHONOPTIMIZE: "1" }),
      };
      if (args.includes("-m"))
        return this.#command({ ...command, variables, words: args.slice(args.indexOf("-m") + 1) });
      const at = args.findIndex(
        (arg, index) => languageOf(arg) && !/^(?:-r|--require|--import)$/.test(args[index - 1] ?? ""),
      );
      const bin = /node_modules\/(?:\.bin\/)?([\w-]+)/.exec(args.join(" "));
      if (bin?.[1] && TOOLS.has(bin[1]))
        return run([bin[1], ...args.slice(args.findIndex((arg) => arg.includes(bin[0])) + 1)]);
      if (at >= 0 && !args.includes("--check")) return this.#own({ ...command, variables }, args[at] ?? "");
    }
    if (TOOLS.get(name)?.role === "coverage") {
      const at = args.findIndex(
        (arg) => /^(?:node|npm|pnpm|yarn|tsx|-m)$|\.py$/.test(arg) || TOOLS.get(arg)?.role === "test",
      );
      if (at >= 0) await run(name === "coverage" ? ["python", ...args.slice(at)] : args.slice(at));
      return this.#step(name, command, at < 0 ? args : args.slice(0, at));
    }
    return this.#step(name, command, args);
  }

  async #step(name: string, command: Command, args: string[]): Promise<void> {
    const tool = TOOLS.get(name);
    const orders: Orders = tool
      ? await ordersFor(this.#plan.tree, name, tool, { ...command, words: args })
      : { targets: args, settings: new Map(), configs: [] };
    for (const path of orders.configs) this.#plan.sources.add(path);
    this.#plan.steps.push({ ...command, ...orders, check: this.#check, tool: name, role: tool?.role ?? "other" });
  }

  #own(command: Command, file: string): void {
    const settings: Settings = new Map(command.variables.PYTHONOPTIMIZE ? [["PYTHONOPTIMIZE", ["true"]]] : []);
    this.#plan.steps.push({
      ...command,
      check: this.#check,
      tool: file,
      role: "script",
      targets: [file],
      settings,
      configs: [],
    });
  }

  async #file(command: Command, options = ""): Promise<void> {
    const [file = "", ...args] = command.words;
    const path = within(command.folder, file);
    const text = await this.#plan.tree.text(path);
    if (languageOf(path) || /^#!.*(?:node|python|ruby|perl)/.test(text)) return this.#own(command, file);
    // A script that shows no sign of checking anything is the product.
    const checks =
      VERIFIES.test(path) ||
      /\b(?:pytest|unittest|vitest|jest|test|lint|tsc)\b/.test(text) ||
      (this.#check.trim().endsWith(file) && this.#open.length === 1);
    if (!checks) return this.#step(file, command, args);
    this.#plan.sources.add(path);
    const shebang = /^#!\S+( -\w+)/.exec(text)?.[1] ?? "";
    const variables = { ...command.variables, ...positional(args) };
    return this.script(`${options}set${shebang}\n${text}`, { ...command, variables });
  }

  async #package(manager: string, args: string[], command: Command): Promise<void> {
    const [moved, rest] = takeFlag(args, /^(?:--prefix|-C|--dir|--cwd)$/);
    const folder = within(command.folder, moved ?? "");
    const at = rest.findIndex((arg) => !/^(?:-|run$|run-script$)/.test(arg));
    const wanted = (rest[at] ?? "").replace(/^t$/, "test");
    const tail = rest.slice(at + 1);
    const passed =
      manager === "npm" && tail.includes("--")
        ? tail.slice(tail.indexOf("--") + 1)
        : tail.filter((arg) => manager !== "npm" || !arg.startsWith("-"));
    const folders = rest.some((arg) => /^(?:-r|--recursive|-ws|--workspaces)$/.test(arg))
      ? this.#plan.tree.paths.filter((path) => matches(path, within(folder, "*/**/package.json"))).map(posix.dirname)
      : [folder];
    const npmrc = await this.#config(within(folder, ".npmrc"));
    if (!/(?:sh|^)$/.test(npmrc.get("script-shell")?.[0] ?? "")) return;
    const variables = {
      ...command.variables,
      ...(npmrc.has("node-options") && {
        NODE_OPTIONS: npmrc
          .get("node-options")
          ?.join(" ")
          .replace(/^"(.*)"$/, "$1"),
      }),
    };
    const manifests = await Promise.all(folders.map((each) => this.#config(within(each, "package.json"))));
    for (const [index, manifest] of manifests.entries()) {
      const caller = { ...command, variables, folder: folders[index] ?? folder } as Command;
      const names = [...manifest.keys()]
        .filter((key) => matches(key, `scripts.${wanted}`))
        .map((key) => key.slice("scripts.".length));
      if (names.length === 0 && manager !== "npm" && TOOLS.has(wanted))
        await this.#command({ ...caller, words: [wanted, ...passed] });
      for (const name of names) {
        const hooks = npmrc.get("ignore-scripts")?.[0] !== "true";
        for (const stage of hooks ? [`pre${name}`, name, `post${name}`] : [name]) {
          const text = manifest.get(`scripts.${stage}`)?.[0];
          if (text) await this.script(stage === name ? `${text} ${line(passed)}` : text, caller);
        }
      }
    }
  }

  async #make(args: string[], command: Command): Promise<void> {
    const [moved, others] = takeFlag(args, /^-C$/);
    const [chosen, rest] = takeFlag(others, /^-f$/);
    const folder = within(command.folder, moved ?? "");
    const { tree, sources } = this.#plan;
    const path = (chosen ? [chosen] : ["GNUmakefile", "makefile", "Makefile"])
      .map((name) => within(folder, name))
      .find((each) => tree.has(each));
    if (!path) return;
    const text = await tree.text(path);
    const included = Array.from(text.matchAll(/^-?include +(\S+)/gm), ([, name = ""]) => within(folder, name));
    for (const each of [path, ...included]) sources.add(each);
    const whole = [text, ...(await Promise.all(included.map((each) => tree.text(each))))].join("\n");
    for (const { script, ignored } of recipeLines(whole, rest)) {
      await this.script(script, { ...command, folder, gates: command.gates && !ignored });
    }
  }

  async #config(path: string): Promise<Settings> {
    this.#plan.sources.add(path);
    return (this.#plan.tree.has(path) && (await readConfig(this.#plan.tree, path))) || new Map();
  }
}

function line(words: string[]): string {
  return words
    .map((word) => word.replace(/^(\w+=)?(.*)$/s, (_, name = "", value) => name + shellQuote(value)))
    .join(" ");
}

function takeFlag(args: string[], flag: RegExp): [value: string | undefined, rest: string[]] {
  const at = args.findIndex((arg) => flag.test(arg));
  return at < 0 ? [undefined, args] : [args[at + 1], args.toSpliced(at, 2)];
}

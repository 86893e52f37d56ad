import { posix } from "node:path";
import { languageOf, within } from "../paths.ts";
import type { Tree } from "../tree.ts";
import { type Call, commandLine, makeCalls, packageCalls } from "./calls.ts";
import type { Settings } from "./config.ts";
import { type Orders, ordersFor } from "./settings.ts";
import { type Command, commandsOf, positional } from "./shell.ts";
import { type Role, TOOLS } from "./tools.ts";

/** One program that a check comes down to. */
export interface Step extends Command, Orders {
  check: string;
  tool: string;
  /** A `script` is a file of the project's own, and is its first target. */
  role: Role | "script" | "other";
  /** A script that starts tests or tools, and fails when they do. */
  delegates?: boolean;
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
const STARTS_TESTS =
  /\b(?:spawn|exec\w*Sync|execa|subprocess|(?:pytest|unittest)\.|import\(|run\(|runpy|startVitest)|(?:import|require).*\.(?:test|spec)\b/;
const PASSES_ON_FAILURE =
  /exit(?:Code\s*=\s*|\()(?!0\b)[^\s)]|exec\w*Sync|execa|check_call|check=True|unittest\.main|await import\(|(?:import|require).*\.(?:test|spec)\b/i;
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
    if (wrapper) return this.script(commandLine(command.words.slice(wrapper.split(" ").length - 1)), command);
    if (this.#plan.tree.has(within(command.folder, program)) && program.includes("/")) return this.#file(command);
    if (/^(?:(?:ba|z|da)?sh|source|\.)$/.test(name)) {
      const at = args.findIndex((arg) => !arg.startsWith("-") && arg !== "pipefail");
      const options = `set ${args.slice(0, at).join(" ")}\n`;
      if (/-\w*c/.test(options)) return this.script(options + args[at], command);
      return this.#file({ ...command, words: args.slice(at) }, options);
    }
    if (TOOLS.has(`${name} ${args[0]}`)) return this.#step(`${name} ${args[0]}`, command, args.slice(1));
    if (/^(?:npm|pnpm|yarn)$/.test(name) || (name === "bun" && args[0] === "run"))
      return this.#calls(packageCalls(this.#plan, name, args, command.folder), command);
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
    if (name === "make") return this.#calls(makeCalls(this.#plan, args, command.folder), command);
    if (INTERPRETER.test(name)) return this.#interpret(name, args, command);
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

  async #interpret(name: string, args: string[], caller: Command): Promise<void> {
    const optimises = args.some((arg) => /^-OO?$/.test(arg));
    const command = optimises ? { ...caller, variables: { ...caller.variables, PYTHONOPTIMIZE: "1" } } : caller;
    if (/^(?:-[epc]|--eval|--check)$/.test(args[0] ?? "")) return this.#step(name, command, args);
    if (args.includes("--test")) return this.#step("node --test", command, args.toSpliced(args.indexOf("--test"), 1));
    if (args.includes("-m")) return this.#command({ ...command, words: args.slice(args.indexOf("-m") + 1) });
    for (const [at, arg] of args.entries()) {
      if (/^(?:-r|--require|--import|--loader)$/.test(args[at - 1] ?? "")) continue;
      const bin = /node_modules\/(?:\.bin\/)?([\w-]+)/.exec(arg)?.[1];
      if (bin) return this.#command({ ...command, words: [bin, ...args.slice(at + 1)] });
      if (languageOf(arg) && !arg.startsWith("-")) return this.#own(command, arg);
    }
    return this.#step(name, command, args);
  }

  async #own(command: Command, file: string): Promise<void> {
    const path = within(command.folder, file);
    const code = (await this.#plan.tree.text(path)).replace(/^\s*(?:\/\/|#|console\.log|print\().*/gm, "");
    const delegates = STARTS_TESTS.test(code) && PASSES_ON_FAILURE.test(code);
    if (delegates && VERIFIES.test(path)) this.#plan.sources.add(path);
    const settings: Settings = new Map(command.variables.PYTHONOPTIMIZE ? [["PYTHONOPTIMIZE", ["true"]]] : []);
    const orders: Orders = { targets: [file], settings, configs: [] };
    this.#plan.steps.push({ ...command, ...orders, check: this.#check, tool: file, role: "script", delegates });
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

  async #calls(calls: Promise<Call[]>, caller: Command): Promise<void> {
    for (const { script, folder, variables, ignored } of await calls) {
      const gates = caller.gates && !ignored;
      await this.script(script, { ...caller, folder, variables: { ...caller.variables, ...variables }, gates });
    }
  }
}

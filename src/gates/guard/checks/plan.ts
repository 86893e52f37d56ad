import { posix } from "node:path";
import { isAmong, matchesAny } from "../names.ts";
import { joinPath, languageOf, looksLikeTest, relativeTo, VERIFIES } from "../paths.ts";
import { covers, names } from "../patterns.ts";
import { nodeTest } from "../tools/javascript-runners.ts";
import type { Collects, Role, Tool } from "../tools/tool.ts";
import { TOOLS } from "../tools/tools.ts";
import type { Tree } from "../tree.ts";
import { type Call, commandLine, makeCalls, packageCalls } from "./calls.ts";
import { namedScriptCalls } from "./named-scripts.ts";
import { type Command, commandsOf, positional, type Variables } from "./shell.ts";
import { plainOptions, readToolOptions, type ToolOptions } from "./tool-options.ts";

/** A step is one program that a check ends up running. */
export interface Step extends Command, ToolOptions {
  check: string;
  tool: string;
  known?: Tool;
  /** A `script` is a file of the project's own. */
  role: Role | "script" | "other";
  /** A script delegates if it starts tests or tools, and fails when they do. */
  delegates?: boolean;
  /** A runner's rule for collecting files is kept here once it has been worked out. */
  collects?: Collects;
}

export interface Plan {
  tree: Tree;
  steps: Step[];
  /** The sources are all the files that affect the steps. */
  sources: Set<string>;
  /** The checks delete these paths or globs as they run. */
  removed: string[];
}

const OTHER_NAMES = new Map(Object.entries({ "py.test": "pytest", "pytest-3": "pytest", _mocha: "mocha" }));
const SHELLS = "sh bash zsh dash source .";
const INTERPRETERS = "node tsx ts-node bun python*";
const PACKAGE_MANAGERS = "npm pnpm yarn";
const JOB_RUNNERS = "run-s run-p npm-run-all npm-run-all2 concurrently";
const MAX_DEPTH = 12;
const MAX_SCRIPTS = 500;

const IMPORTS_TESTS = /(?:import|require)\b.{0,200}\.(?:test|spec)\b/;
const STARTS_PROGRAMS = [/\b(?:spawn|exec\w*Sync|execa|subprocess)/, /\b(?:import|run)\(/, IMPORTS_TESTS];
const STARTS_RUNNER = /\b(?:pytest\.|unittest\.|runpy|startVitest)/;
const EXITS_WITH_STATUS = /exit(?:Code\s*=\s*|\()(?!0\b)[^\s)]/i;
const THROWS_ON_FAILURE = /exec\w*Sync|execa|check_call|check=True|unittest\.main|await import\(/;
const COMMENT_OR_PRINT = /^[ \t]*(?:\/\/|#|console\.log|print\().*/gm;
const NAMES_CHECKER = /\b(?:pytest|unittest|vitest|jest|test|lint|tsc)\b/;

const WRAPPERS = "npx bunx pnpx uvx env cross-env exec time command nice xvfb-run dotenv";
/** These wrappers have two words, which are joined here by a colon. */
const LONG_WRAPPERS =
  "npm:exec pnpm:exec pnpm:dlx yarn:exec yarn:dlx uv:run poetry:run pipenv:run pdm:run hatch:run timeout:*";
const VALUED = "-e -n -p -u --package --with --group --extra --python --project --env-file --from";

/** Without `opensScripts`, a shell script of the project's is one step, whatever it starts. */
export async function planOf(
  tree: Tree,
  folder: string,
  checks: string[],
  { opensScripts = true } = {},
): Promise<Plan> {
  const plan: Plan = { tree, steps: [], sources: new Set(), removed: [] };
  for (const check of checks) {
    await new PlanBuilder(plan, check, opensScripts).script(check, {
      words: [],
      folder,
      variables: { CI: "true" },
      mustPass: true,
    });
  }
  return plan;
}

class PlanBuilder {
  readonly #plan: Plan;
  readonly #check: string;
  readonly #opensScripts: boolean;
  readonly #open: string[] = [];
  #followed = 0;

  constructor(plan: Plan, check: string, opensScripts: boolean) {
    this.#opensScripts = opensScripts;
    this.#plan = plan;
    this.#check = check;
  }

  async script(text: string, caller: Command): Promise<void> {
    const key = `${caller.folder}\n${text}`;
    if (this.#open.includes(key) || this.#open.length > MAX_DEPTH || ++this.#followed > MAX_SCRIPTS) return;
    this.#open.push(key);
    for (const command of commandsOf(text, caller.folder, caller.variables)) {
      await this.#command({ ...command, mustPass: command.mustPass && caller.mustPass });
    }
    this.#open.pop();
  }

  async #command(command: Command): Promise<void> {
    const { words, folder } = command;
    const [program = "", ...args] = words;
    const base = posix.basename(program);
    const name = OTHER_NAMES.get(base) ?? base;
    const inner = unwrapped([name, ...args]);
    if (inner) return this.script(commandLine(inner), command);
    if (program.includes("/") && this.#plan.tree.has(joinPath(folder, program))) return this.#file(command);
    if (isAmong(name, SHELLS)) return this.#shell(args, command);
    if (TOOLS.has(`${name} ${args[0]}`)) return this.#step(`${name} ${args[0]}`, command, args.slice(1));
    if (isAmong(name, PACKAGE_MANAGERS) || (name === "bun" && args[0] === "run")) {
      return this.#calls(await packageCalls(this.#plan, name, args, folder), command);
    }
    if (name === "make") return this.#calls(await makeCalls(this.#plan, args, folder), command);
    const named = await namedScriptCalls(this.#plan, [name, ...args], folder);
    if (named) return this.#calls(named, command);
    if (isAmong(name, JOB_RUNNERS)) return this.#jobs(args, command);
    if (isAmong(name, INTERPRETERS)) return this.#interpret(name, args, command);
    if (TOOLS.get(name)?.role === "coverage") return this.#measure(name, args, command);
    if (name !== "rm") return this.#step(name, command, args);
    for (const path of args.filter((arg) => /^[^-/$`][^$`]*$/.test(arg)))
      this.#plan.removed.push(joinPath(folder, path));
  }

  #shell(args: string[], command: Command): Promise<void> {
    const at = args.findIndex((arg) => !arg.startsWith("-") && arg !== "pipefail");
    const options = `set ${args.slice(0, at).join(" ")}\n`;
    if (/ -[a-z]*c/.test(options)) return this.script(options + args[at], command);
    return this.#file({ ...command, words: args.slice(at) }, options);
  }

  async #jobs(args: string[], command: Command): Promise<void> {
    for (const job of args.filter((arg) => !arg.startsWith("-"))) {
      await this.script(job.includes(" ") ? job : commandLine(["npm", "run", job.replace(/^npm:/, "")]), command);
    }
  }

  /** Follows a coverage tool, which takes its own flags and then a command. */
  async #measure(name: string, args: string[], command: Command): Promise<void> {
    const at = args.findIndex(
      (arg) => isAmong(arg, `node tsx -m *.py ${PACKAGE_MANAGERS}`) || TOOLS.get(arg)?.role === "test",
    );
    if (at < 0 || (name === "coverage" && args[0] !== "run")) return this.#step(name, command, args);
    await this.#command({ ...command, words: name === "coverage" ? ["python", ...args.slice(at)] : args.slice(at) });
    return this.#step(name, command, args.slice(0, at));
  }

  /** What follows a script or a module is that program's, and not the interpreter's. */
  async #interpret(name: string, args: string[], caller: Command): Promise<void> {
    const isPython = name.startsWith("python");
    for (const [at, arg] of args.entries()) {
      if (isAmong(args[at - 1] ?? "", nodeTest.valueFlags ?? "")) continue;
      if (isAmong(arg, "-e -p -c --eval --print --check")) break;
      const variables = { ...caller.variables, ...(isPython && pythonVariables(args.slice(0, at))) };
      const [command, rest] = [{ ...caller, variables }, args.slice(at + 1)];
      const installed = /node_modules\/(?:\.bin\/)?([\w-]+)/.exec(arg)?.[1];
      if (arg === "--test") return this.#step("node --test", command, args.toSpliced(at, 1));
      if (arg === "-m" && isPython) return this.#command({ ...command, words: rest });
      if (arg.startsWith("-")) continue;
      if (installed) return this.#command({ ...command, words: [installed, ...rest] });
      if (languageOf(arg)) return this.#own(command, arg);
    }
    return this.#step(name, caller, args);
  }

  async #step(tool: string, command: Command, args: string[]): Promise<void> {
    const known = TOOLS.get(tool);
    const options = known
      ? await readToolOptions(this.#plan.tree, known, { ...command, words: args })
      : plainOptions(args);
    for (const path of options.configs) this.#plan.sources.add(path);
    this.#plan.steps.push({ ...command, ...options, check: this.#check, tool, known, role: known?.role ?? "other" });
  }

  async #own(command: Command, tool: string): Promise<void> {
    const path = joinPath(command.folder, tool);
    const step: Step = { ...command, ...plainOptions([tool]), check: this.#check, tool, role: "script" };
    step.delegates = delegates(await this.#plan.tree.text(path));
    if (step.delegates && VERIFIES.test(path)) this.#plan.sources.add(path);
    this.#plan.steps.push(step);
  }

  async #file(command: Command, options = ""): Promise<void> {
    const [file = "", ...args] = command.words;
    const path = joinPath(command.folder, file);
    const text = await this.#plan.tree.text(path);
    if (!this.#opensScripts || languageOf(path) || /^#!.*(?:node|python|ruby|perl)/.test(text))
      return this.#own(command, file);
    const isWholeCheck = this.#open.length === 1 && this.#check.trim().endsWith(file);
    // A shell script that shows no sign of checking anything counts as part of the product.
    if (!isWholeCheck && !VERIFIES.test(path) && !NAMES_CHECKER.test(text)) return this.#step(file, command, args);
    this.#plan.sources.add(path);
    const shebang = /^#!\S+( -\w+)/.exec(text)?.[1] ?? "";
    const variables = { ...command.variables, ...positional(args) };
    return this.script(`${options}set${shebang}\n${text}`, { ...command, variables });
  }

  async #calls(calls: Call[], caller: Command): Promise<void> {
    for (const { script, folder, variables, ignored } of calls) {
      const mustPass = caller.mustPass && !ignored;
      await this.script(script, { ...caller, folder, variables: { ...caller.variables, ...variables }, mustPass });
    }
  }
}

/** Returns whether a program in JavaScript or Python starts tests or tools, and fails when they do. */
function delegates(program: string): boolean {
  const code = program.replace(COMMENT_OR_PRINT, "");
  const starts = matchesAny(code, [...STARTS_PROGRAMS, STARTS_RUNNER]);
  return starts && matchesAny(code, [EXITS_WITH_STATUS, THROWS_ON_FAILURE, IMPORTS_TESTS]);
}

/** Returns the command inside a wrapper such as `npx` or `uv run`, or null for any other command. */
function unwrapped(words: string[]): string[] | null {
  const [name = "", second] = words;
  const isShort = isAmong(name, WRAPPERS);
  if (!isShort && !isAmong(`${name}:${second}`, LONG_WRAPPERS)) return null;
  let at = isShort ? 1 : 2;
  while (words[at]?.startsWith("-")) at += isAmong(words[at] ?? "", VALUED) ? 2 : 1;
  return at < words.length ? words.slice(at) : null;
}

/** Translates Python's own options into the variables that do the same. */
function pythonVariables(options: string[]): Variables {
  const filters = Array.from(options.join(" ").matchAll(/-W ?(\S+)/g), ([, filter]) => filter);
  return {
    ...(options.some((option) => isAmong(option, "-O -OO")) && { PYTHONOPTIMIZE: "1" }),
    ...(filters.length > 0 && { PYTHONWARNINGS: filters.join() }),
  };
}

export function isRunner({ role, mustPass }: Step): boolean {
  return role === "test" && mustPass;
}

/** Lists the steps that run a file, by each runner's own rules. */
export function runnersOf({ steps, tree }: Plan, path: string): Step[] {
  return steps.filter((step) => {
    const local = relativeTo(step.folder, path);
    if (local === null) return false;
    if (step.role === "script") return names(step.tool, local);
    if (step.role !== "test" || languageOf(path) !== step.known?.language) return false;
    step.collects ??= step.known?.collects?.(step, tree) ?? byConvention(step);
    return !/^dist\/|(?:^|\/)node_modules\//.test(local) && step.collects(local);
  });
}

function byConvention({ targets }: Step): Collects {
  return (path) =>
    targets.length === 0
      ? looksLikeTest(path)
      : targets.some((target) => names(target, path) || (covers(target, path) && looksLikeTest(path)));
}

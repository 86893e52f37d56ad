import type { Assignment, Case, Command as CommandNode, If, Pipeline, SyntaxNode, TestExpression, Word } from "unbash";
import { parse } from "unbash";
import { isAmong } from "../names.ts";
import { joinPath } from "../paths.ts";
import { fnmatches } from "../patterns.ts";
import { COMPUTED, compare, expand, fieldsOf, split, testWords } from "./shell-words.ts";

export type Variables = Readonly<Record<string, string>>;

export interface Command {
  words: string[];
  folder: string;
  variables: Variables;
  /** A command must pass if its failure fails the script. */
  mustPass: boolean;
}

const HARMLESS = "true : echo printf sleep unset shift wait cat tee tail head mkdir cp touch pwd ls clear";
const DECLARES = "export local readonly declare typeset";
const MAX_COMMANDS = 300;
const MAX_EXPECTED_FAILURES = 20;
const MAX_VALUE = 10_000;

/**
 * Lists the commands that a script runs on its way to success. Nothing is run: the script is simulated, once with each
 * command failing. Of a script with a syntax error, the parts that do parse are simulated.
 */
export function commandsOf(script: string, folder: string, variables: Variables): Command[] {
  const program = parse(script);
  const simulate = (failing: number[]): Simulation => new Simulation(folder, variables, failing).start(program);
  // A condition such as the one in `[ ! -d x ] && exit 1` has to fail for the script to succeed.
  const expected: number[] = [];
  let usual = simulate(expected);
  while (usual.status !== 0 && expected.length < MAX_EXPECTED_FAILURES && !expected.includes(usual.seen.length - 1)) {
    expected.push(usual.seen.length - 1);
    usual = simulate(expected);
  }
  return usual.seen.map((command, at) => ({
    ...command,
    mustPass: expected.includes(at) || simulate([...expected, at]).status !== 0,
  }));
}

/** Makes one pass through a script. Every program succeeds, except those whose index in `seen` is in `failing`. */
class Simulation {
  status = 0;
  readonly seen: Omit<Command, "mustPass">[] = [];
  readonly #failing: number[];
  readonly #functions = new Map<string, SyntaxNode>();
  /** A subshell cannot change this state for its parent. */
  #shell: { folder: string; variables: Record<string, string>; errexit: boolean; pipefail: boolean };
  #stop: "exit" | "return" | null = null;
  #trap = "";
  #budget = MAX_COMMANDS * 10;

  constructor(folder: string, variables: Variables, failing: number[]) {
    this.#shell = { folder, variables: { "#": "0", ...variables }, errexit: false, pipefail: false };
    this.#failing = failing;
  }

  start(program: SyntaxNode): this {
    this.#run(program, false);
    const { status } = this;
    this.#stop = null;
    this.#run(parse(this.#trap), true);
    if (this.#stop === null) this.status = status;
    return this;
  }

  /** `set -e` does not apply where the status is `tested`, as it is in a condition. */
  #run(node: SyntaxNode, tested: boolean): void {
    if (this.#stop || this.#budget-- < 0) return;
    switch (node.type) {
      case "Script":
      case "CompoundList":
        for (const { command, background } of node.commands) {
          if (background) this.#inSubshell(command, true);
          else this.#run(command, tested);
          if (background && !this.#stop) this.status = 0;
        }
        return;
      case "AndOr":
        for (const [at, part] of node.commands.entries()) {
          const isDue = at === 0 || (this.status === 0) === (node.operators[at - 1] === "&&");
          if (isDue) this.#run(part, tested || at < node.commands.length - 1);
        }
        return;
      case "BraceGroup":
      case "Redirected":
        this.#run(node.type === "BraceGroup" ? node.body : node.command, tested);
        return;
      case "If":
        this.#branch([node, ...node.elif], node.else, tested);
        return;
      case "While":
        if (this.#holds(node.clause) === (node.kind === "while")) this.#run(node.body, tested);
        return;
      case "For":
        for (const value of node.wordlist?.flatMap((word) => fieldsOf(word, this.#value)) ?? split(this.#value("@"))) {
          this.#shell.variables[node.name.value] = value;
          this.#run(node.body, tested);
        }
        return;
      case "Case":
        this.#case(node, tested);
        return;
      case "Function":
        this.#functions.set(node.name.value, node.body);
        this.status = 0;
        return;
      case "Pipeline":
        this.#pipeline(node, tested);
        if (isNegated(node)) return;
        break;
      case "Subshell":
        this.#inSubshell(node.body, tested);
        break;
      case "Command":
        this.#command(node, tested);
        break;
      case "TestCommand":
        this.#test(node.expression);
        break;
      case "ArithmeticCommand":
        this.status = this.#program([`((${node.body}))`]);
        break;
      default:
        // The body of a `select`, a `coproc` or a counting `for` may never run, so it does not count.
        this.status = 0;
    }
    if (this.status !== 0 && this.#shell.errexit && !tested) this.#stop = "exit";
  }

  #inSubshell(node: SyntaxNode, tested: boolean): number {
    const [shell, stop] = [this.#shell, this.#stop];
    this.#shell = { ...shell, variables: { ...shell.variables } };
    this.#run(node, tested);
    [this.#shell, this.#stop] = [shell, stop];
    return this.status;
  }

  #pipeline(node: Pipeline, tested: boolean): void {
    const [first, second] = node.commands;
    if (second) {
      const statuses = node.commands.map((part) => this.#inSubshell(part, tested || isNegated(node)));
      if (this.#shell.pipefail) this.status = Number(statuses.includes(1));
    } else if (first) this.#run(first, tested || isNegated(node));
    if (isNegated(node) && !this.#stop) this.status = Number(this.status === 0);
  }

  #holds(condition: SyntaxNode): boolean {
    this.#run(condition, true);
    const holds = this.status === 0;
    if (!this.#stop) this.status = 0;
    return holds;
  }

  #branch(branches: Pick<If, "clause" | "then">[], otherwise: SyntaxNode | undefined, tested: boolean): void {
    const body = branches.find(({ clause }) => this.#holds(clause))?.then ?? otherwise;
    if (body) this.#run(body, tested);
  }

  /** A value that is computed, or comes from an unknown variable, matches only a pattern such as `*`. */
  #case({ word, items }: Case, tested: boolean): void {
    const [value, programs] = [expand(word, this.#value), this.seen.length];
    const matches = (pattern: Word): boolean =>
      pattern.parts?.some(({ type }) => type === "Glob")
        ? fnmatches(COMPUTED.test(value) ? "" : value, expand(pattern, this.#value))
        : value === expand(pattern, this.#value);
    let [fallsThrough, hasRun] = [false, false];
    for (const { pattern, body, terminator = ";;" } of items) {
      if (!fallsThrough && !pattern.some(matches)) continue;
      this.#run(body, tested);
      hasRun ||= body.commands.length > 0;
      if (terminator === ";;") break;
      fallsThrough = terminator === ";&";
    }
    // An arm such as `*) exit 1` only rejects bad values, so an unknown value is assumed to be a good one.
    const isUnknown = value === "" || COMPUTED.test(value);
    const isRejected = isUnknown && this.status !== 0 && this.seen.length === programs;
    if (!hasRun || isRejected) [this.status, this.#stop] = [0, null];
  }

  #test(expression: TestExpression): void {
    if (expression.type === "TestGroup") this.#test(expression.expression);
    else if (expression.type === "TestLogical") {
      for (const operand of expression.operands) {
        this.#test(operand);
        if ((this.status === 0) === (expression.operator === "||")) break;
      }
    } else {
      const words = testWords(expression).map((word) => (typeof word === "string" ? word : expand(word, this.#value)));
      this.status = compare(words) ?? this.#program(["[[", ...words, "]]"]);
    }
  }

  #command(node: CommandNode, tested: boolean): void {
    const parts = [...node.prefix, ...(node.name ? [node.name] : []), ...node.args];
    const words = parts.flatMap((part) => (part.type === "Word" ? fieldsOf(part, this.#value) : []));
    const [name = "export", ...args] = words;
    const body = this.#functions.get(name);
    const assignments = parts.filter((part) => part.type === "Assignment");
    // A function's arguments, and the assignments in front of a command, last only for that command.
    const temporary = isAmong(name, DECLARES) ? [] : assignments.map((each) => each.name);
    const saved = [...temporary, ...Object.keys(positional([]))].map((key) => [key, this.#value(key)]);
    for (const assignment of assignments) this.#assign(assignment);
    if (body) {
      Object.assign(this.#shell.variables, positional(args));
      this.#run(body, tested);
      if (this.#stop === "return") this.#stop = null;
    } else if (name === "exit" || name === "return") {
      this.status = args[0] === undefined ? this.status : Number(args[0] !== "0");
      this.#stop = name;
    } else {
      this.status = this.#builtin(name, args) ?? this.#program(words);
      if (name === "exec" && args.length > 0) this.#stop = "exit";
    }
    Object.assign(this.#shell.variables, Object.fromEntries(saved));
  }

  #assign({ name, value, append }: Assignment): void {
    const isArray = value.type === "ArrayValue";
    const text = isArray
      ? ` ${value.elements.map((word) => expand(word, this.#value)).join(" ")}`
      : expand(value, this.#value);
    this.#shell.variables[name] = ((append ? this.#value(name) : "") + text).slice(0, MAX_VALUE);
  }

  /** Returns the status of a command that needs no program, or null for any other. */
  #builtin(name: string, args: string[]): number | null {
    const shell = this.#shell;
    if (name === "[" || name === "test") return compare(args.filter((arg) => arg !== "]"));
    if (name === "getopts") return Number(!this.#value("1").startsWith("-"));
    if (name === "cd") {
      // A computed folder is most often the project's own.
      if (args[0] && !COMPUTED.test(args[0])) shell.folder = joinPath(shell.folder, args[0]);
    } else if (name === "set") {
      const sign = /(?:^| )([-+])(?:[a-z]*e|o errexit)/.exec(args.join(" "))?.[1];
      if (sign) shell.errexit = sign === "-";
      if (args.includes("pipefail")) shell.pipefail = !args.includes("+o");
    } else if (name === "trap") {
      if (args.slice(1).some((signal) => /^(?:EXIT|ERR|0)$/.test(signal))) this.#trap = args[0] ?? "";
    } else if (!isAmong(name, `${HARMLESS} ${DECLARES}`)) return name === "false" ? 1 : null;
    return 0;
  }

  #program(words: string[]): number {
    if (this.seen.length === MAX_COMMANDS) return 0;
    const { folder, variables } = this.#shell;
    return Number(this.#failing.includes(this.seen.push({ words, folder, variables: { ...variables } }) - 1));
  }

  readonly #value = (name: string): string => {
    const { variables } = this.#shell;
    return name === "?" ? String(this.status) : (Object.hasOwn(variables, name) && variables[name]) || "";
  };
}

export function positional(args: string[]): Variables {
  return { 1: args[0] ?? "", 2: args[1] ?? "", "@": args.join(" "), "*": args.join(" "), "#": String(args.length) };
}

function isNegated({ prefixes }: Pipeline): boolean {
  return prefixes.filter(({ type }) => type === "Negation").length % 2 === 1;
}

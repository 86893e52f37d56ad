import { isAmong } from "../names.ts";
import { within } from "../paths.ts";
import { parseShell, type Shell } from "./shell-syntax.ts";

export type Variables = Readonly<Record<string, string>>;

export interface Command {
  words: string[];
  folder: string;
  variables: Variables;
  /** The script fails when this command does. */
  gates: boolean;
}

const HARMLESS = "true : echo printf sleep unset shift wait cat tee tail head mkdir cp touch pwd ls clear";
const MAX_COMMANDS = 300;
const MAX_GUARDS = 20;
const MAX_VALUE = 10_000;

/** The commands that a script runs on its way to success. It is played once with each failing, and nothing is run. */
export function commandsOf(script: string, folder: string, variables: Variables): Command[] {
  const program = parseShell(script);
  const play = (failing: number[]): Rehearsal => new Rehearsal(folder, variables, failing).perform(program);
  // A guard such as `[ ! -d x ] && exit 1` fails on the way to success.
  const guards: number[] = [];
  let usual = play(guards);
  while (usual.status !== 0 && guards.length < MAX_GUARDS && !guards.includes(usual.seen.length - 1)) {
    guards.push(usual.seen.length - 1);
    usual = play(guards);
  }
  return usual.seen.map((command, at) => ({
    ...command,
    gates: guards.includes(at) || play([...guards, at]).status !== 0,
  }));
}

class Rehearsal {
  status = 0;
  readonly seen: Omit<Command, "gates">[] = [];
  readonly #failing: number[];
  readonly #functions = new Map<string, Shell>();
  readonly #variables: Record<string, string>;
  #folder: string;
  #stop: "exit" | "return" | null = null;
  #errexit = false;
  #pipefail = false;
  #trap = "";
  #budget = MAX_COMMANDS * 10;

  constructor(folder: string, variables: Variables, failing: number[]) {
    this.#folder = folder;
    this.#variables = { ...variables };
    this.#failing = failing;
  }

  perform(program: Shell): this {
    this.#play(program, false);
    const { status } = this;
    this.#stop = null;
    this.#play(parseShell(this.#trap), true);
    if (this.#stop === null) this.status = status;
    return this;
  }

  /** Where a status is `tested`, `set -e` does not apply. */
  #play(node: Shell, tested: boolean): void {
    if (this.#stop || this.#budget-- < 0) return;
    switch (node.kind) {
      case "command":
        this.#command(node.words, tested);
        break;
      case "list":
        for (const part of node.parts) this.#play(part, tested);
        break;
      case "pipe": {
        const statuses = node.parts.map((part) => {
          this.#play(part, tested || node.parts.length > 1);
          return this.status;
        });
        if (this.#pipefail) this.status = Math.max(...statuses);
        const isPlain = node.parts.some(({ kind }) => kind === "command" || kind === "subshell");
        if (this.status !== 0 && this.#errexit && !tested && isPlain) this.#stop = "exit";
        break;
      }
      case "&&":
      case "||":
        this.#play(node.left, true);
        if ((this.status === 0) === (node.kind === "&&")) this.#play(node.right, tested);
        break;
      case "!":
      case "&":
        this.#play(node.body, true);
        this.status = Number(node.kind === "!" && this.status === 0);
        break;
      case "subshell": {
        const folder = this.#folder;
        this.#play(node.body, tested);
        [this.#folder, this.#stop] = [folder, null];
        break;
      }
      case "if": {
        this.#play(node.condition, true);
        const branch = this.status === 0 ? node.yes : node.no;
        if (!this.#stop) this.status = 0;
        this.#play(branch, tested);
        break;
      }
      case "for":
        for (const value of node.values.flatMap((word) => this.#expand(word))) {
          this.#variables[node.name] = value;
          this.#play(node.body, tested);
        }
        break;
      case "function":
        this.#functions.set(node.name, node.body);
    }
  }

  #command(raw: string[], tested: boolean): void {
    const start = raw.findIndex((word) => !/^(?:\w+=|(?:export|local|readonly)$)/.test(word));
    for (const word of start < 0 ? raw : raw.slice(0, start)) {
      const [, name, value = ""] = /^(\w+)=(.*)/s.exec(word) ?? [];
      if (name) this.#variables[name] = this.#expand(value).join(" ").slice(0, MAX_VALUE);
    }
    const words = start < 0 ? [] : raw.slice(start).flatMap((word) => this.#expand(word));
    const [name = "true", ...args] = words;
    const body = this.#functions.get(name);
    if (body) {
      Object.assign(this.#variables, positional(args));
      this.#play(body, tested);
      if (this.#stop === "return") this.#stop = null;
    } else if (name === "exit" || name === "return") {
      this.status = args[0] === undefined ? this.status : Number(args[0] !== "0");
      this.#stop = name;
    } else {
      this.status = this.#builtin(name, args) ?? this.#external(words);
      if (name === "exec" && args.length > 0) this.#stop = "exit";
    }
  }

  #builtin(name: string, args: string[]): number | null {
    if (name === "[" || name === "[[" || name === "test") return compare(args.filter((arg) => !/^\]+$/.test(arg)));
    if (name === "cd") {
      // A computed folder is most often the project's own.
      if (args[0] && !/[$`]/.test(args[0])) this.#folder = within(this.#folder, args[0]);
    } else if (name === "set") {
      const sign = /(?:^| )([-+])(?:[a-z]*e|o errexit)/.exec(args.join(" "))?.[1];
      if (sign) this.#errexit = sign === "-";
      if (args.includes("pipefail")) this.#pipefail = !args.includes("+o");
    } else if (name === "trap") {
      if (args.slice(1).some((signal) => /^(?:EXIT|ERR|0)$/.test(signal))) this.#trap = args[0] ?? "";
    } else if (!isAmong(name, HARMLESS)) return name === "false" ? 1 : null;
    return 0;
  }

  #external(words: string[]): number {
    if (this.seen.length === MAX_COMMANDS) return 0;
    const at = this.seen.push({ words, folder: this.#folder, variables: { ...this.#variables } }) - 1;
    return Number(this.#failing.includes(at));
  }

  #expand(word: string): string[] {
    const value = (name: string): string => (name === "?" ? String(this.status) : (this.#variables[name] ?? ""));
    const fill = (text: string): string =>
      text.replace(/\$(?:(\w+|[?@*])|\{(\w+|@)(?::?[-=]([^}]*))?\})/g, (_, bare, braced, fallback = "") => {
        return value(bare ?? braced) || fallback;
      });
    const text = word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|([^'"]+)/gs, (_, single, double, bare) => {
      return single ?? fill(double ?? bare).replace(/\\(["\\ ])/g, "$1");
    });
    return /^(?:\$\w+|\$\{[^}]*\}|"?\$[@*]"?)$/.test(word) ? text.split(" ").filter(Boolean) : [text];
  }
}

/** A script's or function's arguments, as variables. */
export function positional(args: string[]): Variables {
  return { 1: args[0] ?? "", 2: args[1] ?? "", "@": args.join(" "), "*": args.join(" ") };
}

/** The status of `test`, or null where it depends on files or on a command's output. */
function compare(args: string[]): number | null {
  if (args.some((arg) => /[$`]/.test(arg))) return null;
  const [left = "", operator = "", right = ""] = args;
  if (left === "-z" || left === "-n") return Number((operator === "") !== (left === "-z"));
  if (/^(?:==?|-eq)$/.test(operator)) return Number(left !== right);
  if (/^(?:!=|-ne)$/.test(operator)) return Number(left === right);
  return operator === "-gt" ? Number(Number(left) <= Number(right)) : null;
}

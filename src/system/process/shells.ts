// Runs short commands through shells that stay open. To start one itself, Node forks its whole heap and blocks until
// the child is under way. That takes several times as long as a git command, and every lane would wait for it.
import { randomUUID } from "node:crypto";
import { LongLivedProcess } from "./long-lived.ts";

export interface Command {
  argv: string[];
  /** These variables are added to the shell's environment. */
  env: NodeJS.ProcessEnv;
  input?: string | undefined;
}

export interface Output {
  /** The code is null when the shell was ended. */
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

const idleShells = new WeakMap<NodeJS.ProcessEnv, LongLivedProcess[]>();

/** The command has its own session, so Ctrl+C cannot break it off. It must leave nothing that writes to its output. */
export async function runInShell(env: NodeJS.ProcessEnv, command: Command): Promise<Output> {
  const idle = idleShells.get(env)?.filter(({ isClosed }) => !isClosed) ?? [];
  idleShells.set(env, idle);
  const shell = idle.pop() ?? new LongLivedProcess(["/bin/sh", "-s"], { cwd: "/", env });
  const end = randomUUID();
  const script = `${commandLine(command)}; printf '%03d${end}' $?; printf ${end} >&2\n`;
  const { stdout, stderr } = await shell.ask(script, end, true);
  if (!stdout) return { code: null, stdout: Buffer.alloc(0), stderr: "it was ended" };
  idleShells.get(env)?.push(shell);
  return { code: Number(stdout.subarray(-3)), stdout: stdout.subarray(0, -3), stderr };
}

function commandLine({ argv, env, input = "" }: Command): string {
  const variables = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${quote(value)}`,
  );
  const program = [...variables, ...argv.map(quote)].join(" ");
  return input === "" ? `${program} < /dev/null` : `${printCommand(input)} | ${program}`;
}

/** Every word is quoted, so that none is taken for an assignment or a keyword. */
function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Returns a command that prints the text. No shell word can hold a NUL, so `printf` adds those. */
function printCommand(text: string): string {
  const parts = text.split("\0").map(quote);
  const last = `printf %s ${parts.pop()}`;
  return parts.length === 0 ? last : `{ printf '%s\\000' ${parts.join(" ")}; ${last}; }`;
}

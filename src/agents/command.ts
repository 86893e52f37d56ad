import type { Failure } from "../core/events.ts";
import { inert, oneLine } from "../core/text.ts";
import { Tail } from "../system/process/lines.ts";
import { type AgentFactory, EXIT_GRACE_MS, UNKNOWN_PROGRAM } from "./agent.ts";
import { claudeKeys } from "./claude/settings.ts";
import { MODEL_KEYS, variablesIn } from "./environment.ts";
import { vendorsFailure } from "./failures.ts";

const MESSAGE_LENGTH = 64 * 1024;
const ERRORS_LENGTH = 4000;
/** A CLI's last words on stdout are its error. Earlier lines are the model's, which may be about any subject. */
const LAST_LINES = 3;

/** Runs any shell command, with the prompt on its stdin. Its stdout is the message. */
export const shellCommand: AgentFactory = ({ agent }, env) => {
  const command = agent.command ?? "";
  return {
    info: { label: oneLine(command, 100), billing: "unknown: a command reports no cost", reportsCost: false },
    reportsTokens: false,
    keys: commandKeys(command, env),
    ...UNKNOWN_PROGRAM,

    async call({ prompt, start, onActivity }) {
      const message = new Tail(MESSAGE_LENGTH);
      const errors = new Tail(ERRORS_LENGTH);
      let signalled = false;
      const echo = new EchoFilter(prompt, (text) => {
        message.add(text);
        onActivity({ kind: "text", text });
        if (text.trim() !== "") signalled = /^<promise>[^<]*<\/promise>\s*$/.test(text);
      });
      const running = start({
        argv: ["/bin/sh", "-c", command],
        stdin: prompt,
        maxLineLength: prompt.length + MESSAGE_LENGTH,
        onLine(text, stream) {
          const wasSignalled = signalled;
          if (stream === "stdout") echo.add(text);
          else {
            errors.add(text);
            onActivity({ kind: "stderr", text });
          }
          // A command has no closing event, so a signal that is followed by silence counts as one.
          if (signalled || wasSignalled) running.dismissIn(signalled ? EXIT_GRACE_MS : null);
        },
      });
      const { code, stopped } = await running.exit;
      echo.end();
      const failure = code === 0 || stopped ? null : failureOf(code, message.text(), errors.text());
      return { message: message.text(), denied: [], failure };
    },
  };
};

function linesOf(text: string): string[] {
  return inert(text)
    .split("\n")
    .flatMap((line) => line.trim() || []);
}

function failureOf(code: number | null, stdout: string, stderr: string): Failure {
  const lastWords = linesOf(stdout.slice(-ERRORS_LENGTH)).slice(-LAST_LINES);
  const known = vendorsFailure([...linesOf(stderr), ...lastWords], Date.now());
  const said = oneLine((stderr || stdout).slice(-500), 500);
  const ending = code === null ? "a signal ended it" : `it exited with ${code}`;
  return known ?? { kind: "passing", message: `${ending}${said && ` (${said})`}` };
}

/** A shell command may start any agent, Claude Code on a cloud among them. */
export function commandKeys(command: string, env: NodeJS.ProcessEnv): string[] {
  return [...MODEL_KEYS, ...claudeKeys(env), ...variablesIn(command)];
}

/**
 * Takes the echo of a prompt out of an agent's output, as the lines arrive. An echo is a stretch that repeats the
 * prompt from its first line on. It may be cut short, and its lines may have a prefix or another ending.
 */
export class EchoFilter {
  readonly #prompt: string[];
  readonly #pass: (line: string) => void;
  /** A line that merely ends with the prompt's first line is held here until the next shows whether it is an echo. */
  #first: string | null = null;
  #matched = 0;

  constructor(prompt: string, pass: (line: string) => void) {
    this.#prompt = prompt.split("\n").flatMap((line) => line.trim() || []);
    this.#pass = pass;
  }

  add(line: string): void {
    const text = line.trim();
    const expected = this.#prompt[this.#matched];
    if (expected !== undefined && text.endsWith(expected)) {
      this.#first = this.#matched++ === 0 && text !== expected ? line : null;
      if (this.#matched === this.#prompt.length) this.end();
    } else if (this.#matched === 0) {
      this.#pass(line);
    } else if (!/^[>|]*$/.test(text)) {
      this.end();
      this.add(line);
    }
  }

  end(): void {
    if (this.#first !== null) this.#pass(this.#first);
    this.#first = null;
    this.#matched = 0;
  }
}

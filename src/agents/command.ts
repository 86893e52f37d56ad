import type { Failure } from "../core/events.ts";
import { oneLine } from "../core/text.ts";
import { Tail } from "../system/process/lines.ts";
import { type AgentFactory, EXIT_GRACE_MS } from "./agent.ts";
import { claudeKeys } from "./claude/keys.ts";
import { EchoFilter } from "./echo.ts";
import { MODEL_KEYS, variablesIn } from "./environment.ts";

const MESSAGE_LENGTH = 64 * 1024;

/** Any shell command: the prompt goes to its stdin, and its stdout is the message. */
export const shellCommand: AgentFactory = ({ agent }, env) => {
  const command = agent.command ?? "";
  return {
    info: { label: oneLine(command, 100), billing: "unknown: a command reports no cost", reportsCost: false },
    reportsTokens: false,
    loadsRules: [],
    smallModel: null,
    keys: commandKeys(command, env),
    needs: { hosts: [], folders: [], logins: [] },

    async call({ prompt, start, onActivity }) {
      const message = new Tail(MESSAGE_LENGTH);
      const errors = new Tail(500);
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
          // A command has no closing event. A signal, and then silence, is the nearest thing.
          if (signalled || wasSignalled) running.dismissIn(signalled ? EXIT_GRACE_MS : null);
        },
      });
      const { code, stopped } = await running.exit;
      echo.end();
      const said = oneLine(errors.text() || message.text().slice(-500), 500);
      return { message: message.text(), denied: [], failure: code === 0 || stopped ? null : failureOf(code, said) };
    },
  };
};

/** A shell command may start any agent, Claude Code on a cloud among them. */
export function commandKeys(command: string, env: NodeJS.ProcessEnv): string[] {
  return [...MODEL_KEYS, ...claudeKeys(env), ...variablesIn(command)];
}

function failureOf(code: number | null, said: string): Failure {
  const message = `${code === null ? "a signal ended it" : `it exited with ${code}`}${said && ` (${said})`}`;
  return { kind: "passing", message };
}

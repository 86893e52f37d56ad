import { oneLine } from "../core/text.ts";
import { Tail } from "../system/process/lines.ts";
import { type AgentFactory, EXIT_GRACE_MS, UNKNOWN_PROGRAM } from "./agent.ts";
import { claudeKeys } from "./claude/settings.ts";
import { EchoFilter } from "./echo.ts";
import { MODEL_KEYS, variablesIn } from "./environment.ts";

const MESSAGE_LENGTH = 64 * 1024;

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
          // A command has no closing event, so a signal that is followed by silence counts as one.
          if (signalled || wasSignalled) running.dismissIn(signalled ? EXIT_GRACE_MS : null);
        },
      });
      const { code, stopped } = await running.exit;
      echo.end();
      const rawMessage = oneLine(errors.text() || message.text().slice(-500), 500);
      const ending = code === null ? "a signal ended it" : `it exited with ${code}`;
      const failure = { kind: "passing", message: `${ending}${rawMessage && ` (${rawMessage})`}` } as const;
      return { message: message.text(), denied: [], failure: code === 0 || stopped ? null : failure };
    },
  };
};

/** A shell command may start any agent, Claude Code on a cloud among them. */
export function commandKeys(command: string, env: NodeJS.ProcessEnv): string[] {
  return [...MODEL_KEYS, ...claudeKeys(env), ...variablesIn(command)];
}

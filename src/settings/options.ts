/** The flags of `ralph run`. `ralph.config.toml` takes the same names. */
export const OPTIONS = {
  "prompt-file": { group: "Input", value: "FILE", help: "the prompt (default: PROMPT.md, if there is one)" },
  tasks: { group: "Input", value: "FILE|none", help: "the task list (default: detected)" },
  "completion-promise": { group: "Input", value: "TEXT", help: "what the agent says when all is done" },
  pick: { group: "Input", value: "runner|agent", help: "who chooses the next task (default: runner)" },

  agent: { group: "Agent", value: "NAME[:MODEL]", help: "the agent (default: claude)" },
  model: { group: "Agent", value: "MODEL", help: "the agent's model" },
  "agent-cmd": { group: "Agent", value: "CMD", help: "any shell command: prompt on stdin, message on stdout" },
  permissions: { group: "Agent", value: "standard|full", help: "what the agent may run (default: standard)" },
  allow: { group: "Agent", value: "RULE", repeats: true, help: "one more command or tool that it may use" },

  sandbox: { group: "Sandbox", help: "limit where the agent, the checks and git hooks can write and connect" },
  "allow-host": { group: "Sandbox", value: "HOST", repeats: true, help: "one more host that they may reach" },
  "allow-write": { group: "Sandbox", value: "PATH", repeats: true, help: "one more path that they may write to" },

  check: { group: "Checks", value: "CMD", repeats: true, help: "a command that must pass (default: detected)" },
  "no-checks": { group: "Checks", help: "run none of the project's checks" },
  "on-fail": { group: "Checks", value: "MODE", help: "retry, reset, continue or stop (default: retry)" },
  "max-attempts": { group: "Checks", value: "N", help: "failed attempts before a task is blocked (default: 5)" },

  "max-iterations": { group: "Limits", value: "N", help: "iterations (default: 35)" },
  "max-cost": { group: "Limits", value: "USD", help: "dollars (default: 50, and none on a subscription)" },
  "max-tokens": { group: "Limits", value: "N", help: "tokens, cached ones too (default: none)" },
  "max-time": { group: "Limits", value: "T", help: "the whole run (default: 12h)" },
  timeout: { group: "Limits", value: "T", help: "one iteration's agent (default: 60m)" },
  "idle-timeout": { group: "Limits", value: "T", help: "an agent's silence (default: 20m)" },
  "check-timeout": { group: "Limits", value: "T", help: "one check (default: 15m)" },
  delay: { group: "Limits", value: "T", help: "a rest between iterations (default: 0s)" },
  "no-wait": { group: "Limits", help: "end the run at a usage limit, instead of waiting for its reset" },
} satisfies Record<string, OptionSpec>;

export interface OptionSpec {
  group: "Input" | "Agent" | "Sandbox" | "Checks" | "Limits";
  /** None for a switch. */
  value?: string;
  repeats?: boolean;
  help: string;
}

export type OptionName = keyof typeof OPTIONS;

/** These say what the work is, so `resume` cannot change them. */
export const FIXED_AT_START: OptionName[] = ["prompt-file", "tasks", "completion-promise", "check", "no-checks"];

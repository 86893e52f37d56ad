/** The flags of `ralph run`. `ralph.config.toml` takes the same names. */
export const OPTIONS = {
  "prompt-file": { group: "Input", value: "FILE", help: "the prompt (default: PROMPT.md, if there is one)" },
  tasks: { group: "Input", value: "SOURCE", help: "a task file, github, linear or none (default: detected)" },
  goal: { group: "Input", value: "TEXT", help: "a condition in plain words: run until a judge finds it met" },
  "completion-promise": { group: "Input", value: "TEXT", help: "what the agent says when all is done" },
  pick: { group: "Input", value: "runner|agent", help: "who chooses the next task (default: runner)" },

  label: { group: "Issues", value: "NAME", repeats: true, help: "only issues with this label" },
  repo: { group: "Issues", value: "OWNER/NAME", help: "the GitHub repository (default: the git remote's)" },
  milestone: { group: "Issues", value: "TITLE", help: "only GitHub issues in this milestone" },
  assignee: { group: "Issues", value: "LOGIN", help: "only GitHub issues that are assigned to this user" },
  "from-anyone": { group: "Issues", help: "also GitHub issues that nobody with write access wrote or labelled" },
  team: { group: "Issues", value: "KEY", help: "only Linear issues of this team" },
  project: { group: "Issues", value: "NAME", help: "only Linear issues in this project" },

  agent: { group: "Agent", value: "AGENT", help: "the agent (default: the first that is installed)" },
  model: { group: "Agent", value: "MODEL", help: "the agent's model" },
  "agent-cmd": { group: "Agent", value: "CMD", help: "any shell command: prompt on stdin, message on stdout" },
  permissions: { group: "Agent", value: "standard|full", help: "what the agent may run (default: standard)" },
  allow: { group: "Agent", value: "RULE", repeats: true, help: "one more command or tool that it may use" },
  "pass-env": {
    group: "Agent",
    value: "NAME",
    repeats: true,
    help: "a credential in the environment that it may have",
  },
  fallback: { group: "Agent", value: "AGENT", help: "takes over while the agent is at its usage limit" },
  escalate: { group: "Agent", value: "AGENT", help: "gets a task's later attempts" },
  "escalate-after": { group: "Agent", value: "N", help: "failed attempts before it does (default: 1)" },

  sandbox: { group: "Sandbox", help: "confine any agent, its checks and hooks strictly, with a list of hosts" },
  "no-sandbox": { group: "Sandbox", help: "confine nothing (default: a named agent is confined)" },
  "allow-host": {
    group: "Sandbox",
    value: "HOST",
    repeats: true,
    help: "one more host that --sandbox lets them reach",
  },
  "allow-write": { group: "Sandbox", value: "PATH", repeats: true, help: "one more path that they may write to" },

  check: { group: "Checks", value: "CMD", repeats: true, help: "a command that must pass (default: detected)" },
  "no-checks": { group: "Checks", help: "run none of the project's checks" },
  "hidden-check": {
    group: "Checks",
    value: "CMD",
    repeats: true,
    help: "must pass at the end; the agent learns only that it failed",
  },
  "test-report": { group: "Checks", value: "GLOB", repeats: true, help: "JUnit XML that a check writes" },
  "on-fail": { group: "Checks", value: "MODE", help: "retry, reset, continue or stop (default: retry)" },
  "max-attempts": { group: "Checks", value: "N", help: "failed attempts before a task is blocked (default: 5)" },

  protect: { group: "Guard", value: "GLOB", repeats: true, help: "paths that the agent must not change" },
  "test-guard": { group: "Guard", value: "MODE", help: "on, strict or off (default: on)" },
  "tests-may-change": { group: "Guard", value: "GLOB", repeats: true, help: "paths that the test guard lets be" },
  "allow-secret": {
    group: "Guard",
    value: "GLOB|NAME",
    repeats: true,
    help: "a file or a variable whose dummy key may be committed",
  },
  review: { group: "Guard", value: "AGENT", help: "a second agent, which must approve each change" },
  judge: { group: "Guard", value: "AGENT", help: "who judges --goal (default: the agent's small model)" },

  push: { group: "Git", help: "push each accepted commit" },
  pr: { group: "Git", help: "work on a branch, and open a pull request for it" },

  worktree: { group: "Lanes", help: "work in a git worktree, on a branch of the run's own" },
  parallel: { group: "Lanes", value: "N", help: "work on N tasks at once, each in a worktree (default: 1)" },
  setup: { group: "Lanes", value: "CMD", help: "prepares a worktree, or none (default: from the lock file)" },
  copy: { group: "Lanes", value: "GLOB", repeats: true, help: "ignored files, such as .env, that a worktree needs" },

  temporal: { group: "Temporal", value: "ADDRESS", help: "the Temporal server, whose workers do the work; or none" },
  namespace: { group: "Temporal", value: "NAME", help: "its namespace (default: TEMPORAL_NAMESPACE, else default)" },
  "task-queue": { group: "Temporal", value: "NAME", help: "its task queue (default: TEMPORAL_TASK_QUEUE, else ralph)" },
  heartbeat: { group: "Temporal", value: "T", help: "the silence after which a worker counts as dead (default: 30s)" },
  "local-logs": { group: "Temporal", help: "keep prompts, logs and unaccepted work on the workers, as by default" },
  "no-local-logs": { group: "Temporal", help: "push them to the git remote, for any machine to read or go on from" },

  approve: { group: "People", value: "first|each", help: "hold accepted work until a person approves it" },
  "wait-for-human": { group: "People", help: "with no terminal, wait for an answer or approval instead of ending" },
  notify: {
    group: "People",
    value: "TARGET",
    repeats: true,
    help: "desktop, a webhook's address, env:VARIABLE that holds one, or cmd:COMMAND",
  },

  "before-iteration": { group: "Hooks", value: "CMD", help: "runs before each iteration; a failure ends the run" },
  "after-iteration": { group: "Hooks", value: "CMD", help: "runs after each iteration" },
  "after-run": { group: "Hooks", value: "CMD", help: "runs when the run has ended, in whatever way" },
  "hook-timeout": { group: "Hooks", value: "T", help: "the time that one hook may take (default: 5m)" },

  "max-iterations": { group: "Limits", value: "N", help: "iterations (default: 35)" },
  "max-cost": { group: "Limits", value: "USD", help: "dollars (default: 50, and none on a subscription)" },
  "max-tokens": { group: "Limits", value: "N", help: "tokens, cached ones too (default: none)" },
  "max-time": { group: "Limits", value: "T", help: "the whole run (default: 12h)" },
  timeout: { group: "Limits", value: "T", help: "one iteration's agent (default: 60m)" },
  "idle-timeout": { group: "Limits", value: "T", help: "an agent's silence (default: 20m)" },
  "check-timeout": { group: "Limits", value: "T", help: "one check (default: 15m)" },
  delay: { group: "Limits", value: "T", help: "a rest between iterations (default: 0s)" },
  every: { group: "Limits", value: "T|auto", help: "repeat on a timer; with a tracker, keep looking for new issues" },
  "no-wait": { group: "Limits", help: "end the run at a usage limit, instead of waiting for its reset" },
} satisfies Record<string, OptionSpec>;

export interface OptionSpec {
  group:
    | "Input"
    | "Issues"
    | "Agent"
    | "Sandbox"
    | "Checks"
    | "Guard"
    | "Git"
    | "Lanes"
    | "Temporal"
    | "People"
    | "Hooks"
    | "Limits";
  /** None for a switch. */
  value?: string;
  repeats?: boolean;
  help: string;
}

export type OptionName = keyof typeof OPTIONS;

export const FOR_TEMPORAL = [
  "temporal",
  "namespace",
  "task-queue",
  "heartbeat",
  "local-logs",
  "no-local-logs",
] as const;

/** These say what the work is, so `resume` cannot change them. */
export const FIXED_AT_START: OptionName[] = [
  "prompt-file",
  "tasks",
  "goal",
  "completion-promise",
  "label",
  "repo",
  "milestone",
  "assignee",
  "from-anyone",
  "team",
  "project",
  "check",
  "no-checks",
  "pr",
  "worktree",
  ...FOR_TEMPORAL,
];

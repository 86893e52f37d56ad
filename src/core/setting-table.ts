// Each setting is one row here, except those that the trackers declare for themselves.
// The flags, the settings file, `Settings`, the library's options, completions and the reference all come from the rows.
import {
  choice,
  command,
  globs,
  group,
  limit,
  list,
  numeric,
  orNone,
  refine,
  text,
  time,
  toggle,
} from "./setting-kinds.ts";
import * as values from "./setting-values.ts";

const fixed = true;
const forWorktree = { needs: { oneOf: ["worktree", "parallel"], fix: "Add one of them, or leave it out." } } as const;
const forPullRequest = {
  needs: { oneOf: ["pr", "pr-per-task", "from-pr"], fix: "Add one of them, or leave it out." },
} as const;
const forTemporal = { fixed, needs: { oneOf: ["temporal"], fix: "Add --temporal ADDRESS, or leave it out." } } as const;

export const INPUT = group("Input", {
  "prompt-file": {
    ...text("FILE", "the name of a file"),
    fixed,
    help: "the prompt (default: PROMPT.md, if there is one)",
  },
  goal: { ...values.goal, fixed, help: "a condition in plain words: run until a judge finds it met" },
  minimize: {
    ...text("WHAT", "the name of a measure, or a command that prints a number"),
    fixed,
    conflicts: "maximize",
    help: "a measure, or a command that prints a number: keep only the ideas that lower it",
  },
  maximize: {
    ...text("WHAT", "the name of a measure, or a command that prints a number"),
    fixed,
    help: "the same, for a number to raise",
  },
  "completion-promise": { ...values.promise, fixed, help: "what the agent says when all is done" },
  only: {
    ...list(text("TASK", "the id of a task")),
    field: "only",
    fixed,
    conflicts: "goal",
    help: "run just this task, and complete when it is done",
  },
  pick: { ...choice(["runner", "agent"]), field: "pick", default: "runner", help: "who chooses the next task" },
});

/** `Settings.hooks` holds these under their own names. */
export const HOOKS = group("Hooks", {
  "before-iteration": { ...values.commandOrNone, help: "runs before each iteration; a failure ends the run" },
  "after-iteration": { ...values.commandOrNone, help: "runs after each iteration" },
  "after-run": { ...values.commandOrNone, help: "runs when the run has ended, in whatever way" },
});

export const SETTINGS = {
  ...INPUT,

  ...group("Agent", {
    agent: { ...values.agent, conflicts: "agent-cmd", help: "the agent (default: the first that is installed)" },
    model: { ...text("MODEL", "the name of a model"), conflicts: "agent-cmd", help: "the agent's model" },
    effort: { ...values.effort, conflicts: "agent-cmd", help: "how hard it thinks, such as low, medium or high" },
    "agent-arg": {
      ...values.agentArguments,
      conflicts: "agent-cmd",
      help: "one more argument for the agent's program",
    },
    "agent-cmd": { ...command, help: "any shell command: prompt on stdin, message on stdout" },
    permissions: {
      ...choice(["standard", "full"]),
      field: "permissions",
      default: "standard",
      help: "what the agent may run",
    },
    allow: {
      ...list(text("RULE", "a command, or a rule such as Bash(docker:*)")),
      field: "allow",
      help: "one more command or tool that it may use",
    },
    "pass-env": {
      ...values.variables,
      field: "passEnv",
      secret: true,
      help: "a credential in the environment that it may have",
    },
    fallback: {
      ...values.agent,
      field: "fallback",
      help: "takes over at a usage limit, in an outage, or when credit runs out",
    },
    escalate: { ...values.agent, field: "escalate", help: "gets a task's later attempts" },
    "escalate-after": {
      ...values.positive,
      field: "escalateAfter",
      default: "1",
      needs: { oneOf: ["escalate"], fix: "Name the stronger agent, or leave it out." },
      help: "failed attempts before it does",
    },
  }),

  ...group("Sandbox", {
    sandbox: {
      ...toggle,
      field: "sandbox",
      help: "confine any agent, its checks and hooks strictly, with a list of hosts",
    },
    "no-sandbox": { ...toggle, help: "confine nothing (default: a named agent is confined)" },
    "allow-host": { ...values.hosts, field: "allowHosts", help: "one more host that --sandbox lets them reach" },
    "allow-write": {
      ...list(text("PATH", "the path of a file or a folder")),
      field: "allowWrite",
      help: "one more path that they may write to",
    },
  }),

  ...group("Checks", {
    // The field is null while the checks are to be detected.
    check: {
      ...values.commands,
      field: "checks",
      unset: null,
      conflicts: "no-checks",
      help: "a command that must pass (default: detected)",
    },
    "no-checks": { ...toggle, fixed, help: "run none of the project's checks" },
    "final-check": {
      ...values.commands,
      field: "finalChecks",
      help: "a slow check, run only at the end, for up to 4 times --check-timeout",
    },
    "hidden-check": {
      ...values.commands,
      field: "hiddenChecks",
      hiddenFromAgent: true,
      help: "must pass at the end; the agent learns only that it failed",
    },
    "test-report": { ...globs, field: "testReports", help: "JUnit XML that a check writes" },
    "on-fail": {
      ...choice(["retry", "reset", "continue", "stop"], "MODE"),
      field: "onFail",
      default: "retry",
      help: "retry, reset, continue or stop",
    },
    "max-attempts": { ...limit, field: "maxAttempts", default: "5", help: "failed attempts before a task is blocked" },
  }),

  ...group("Proof", {
    proof: {
      ...choice(["on", "off"], "MODE"),
      field: "proof",
      default: "on",
      help: "on, or off to exit 0 once the checks pass",
    },
    review: { ...values.agent, field: "review", help: "a second agent, which must approve each change" },
    "no-review": { ...toggle, field: "noReview", help: "no reviewer (default: a named agent reviews each claim)" },
    judge: {
      ...values.agent,
      field: "judge",
      needs: { oneOf: ["goal"], fix: "Add --goal, or use --review to have each change read." },
      help: "who judges --goal (default: the agent's small model)",
    },
  }),

  ...group("Guard", {
    protect: { ...globs, field: "protect", help: "paths that the agent must not change" },
    "test-guard": {
      ...choice(["on", "strict", "off"], "MODE"),
      field: "testGuard",
      default: "on",
      help: "on, strict or off",
    },
    "tests-may-change": { ...globs, field: "testsMayChange", help: "paths that the test guard lets be" },
    "allow-secret": {
      ...globs,
      value: "GLOB|NAME",
      field: "allowSecrets",
      help: "a file or a variable whose dummy key may be committed",
    },
  }),

  ...group("Git", {
    push: { ...toggle, field: "push", help: "push each accepted commit" },
    pr: { ...toggle, field: "pullRequest", fixed, help: "work on a branch, and open a pull request for it" },
    "pr-per-task": { ...toggle, field: "prPerTask", fixed, help: "give each task its own branch and pull request" },
    "from-pr": {
      ...numeric(text("N", "the number of a pull request", /^#?[1-9]\d{0,8}$/), (given) =>
        Number(given.replace("#", "")),
      ),
      field: "fromPr",
      fixed,
      conflicts: "pr-per-task",
      help: "take up this pull request, on its branch",
    },
    until: {
      ...choice(["open", "green", "merged"], "STATE"),
      ...forPullRequest,
      field: "until",
      help: "open, green or merged (default: open with --pr, else green)",
    },
    "review-bot": {
      ...list(text("LOGIN", "the login of a bot, such as lint[bot]", /^[\w.-]+(?:\[bot\])?$/)),
      ...forPullRequest,
      field: "reviewBots",
      help: "a bot whose review comments count",
    },
    poll: {
      ...refine(time, (ms) => ms > 0, "a time such as 30s"),
      ...forPullRequest,
      field: "pollMs",
      default: "15s",
      help: "the time between two looks at a pull request",
    },
  }),

  ...group("Lanes", {
    worktree: { ...toggle, field: "worktree", fixed, help: "work in a git worktree, on a branch of the run's own" },
    parallel: { ...values.lanes, field: "lanes", default: "1", help: "work on N tasks at once, each in a worktree" },
    // The field is null while the command is to be detected, and empty if there is to be none.
    setup: {
      ...values.commandOrNone,
      ...forWorktree,
      field: "setup",
      store: (chosen: string): string => (chosen === "none" ? "" : chosen),
      help: "prepares a worktree, or none (default: from the lock file)",
    },
    copy: { ...globs, ...forWorktree, field: "copy", help: "ignored files, such as .env, that a worktree needs" },
  }),

  ...group("Temporal", {
    temporal: { ...values.address, fixed, help: "the Temporal server, whose workers do the work; or none" },
    namespace: {
      ...text("NAME", "the name of a namespace"),
      ...forTemporal,
      help: "its namespace (default: TEMPORAL_NAMESPACE, else default)",
    },
    "task-queue": {
      ...text("NAME", "the name of a task queue"),
      ...forTemporal,
      help: "its task queue (default: TEMPORAL_TASK_QUEUE, else ralph)",
    },
    heartbeat: {
      ...refine(time, (ms) => ms >= 2000 && ms <= 3_600_000, "a time from 2s to 1h"),
      ...forTemporal,
      default: "30s",
      help: "the silence after which a worker counts as dead",
    },
    "local-logs": {
      ...toggle,
      ...forTemporal,
      help: "keep prompts, logs and unaccepted work on the workers (default: on)",
    },
    "no-local-logs": {
      ...toggle,
      ...forTemporal,
      help: "push them to the git remote, for any machine to read or go on from",
    },
  }),

  ...group("People", {
    approve: {
      ...orNone(choice(["first", "each", "none"], "first|each")),
      field: "approve",
      help: "hold accepted work until a person approves it",
    },
    "wait-for-human": {
      ...toggle,
      field: "waitForHuman",
      help: "with no terminal, wait for an answer or approval instead of ending",
    },
    notify: {
      ...values.targets,
      field: "notify",
      secret: true,
      help: "desktop, a webhook's address, env:VARIABLE that holds one, or cmd:COMMAND",
    },
  }),

  ...HOOKS,
  ...group("Hooks", {
    "hook-timeout": { ...time, field: "hookTimeoutMs", default: "5m", help: "the time that one hook may take" },
  }),

  ...group("Limits", {
    "max-iterations": { ...limit, field: "maxIterations", default: "35", help: "iterations" },
    // The field is null unless the user sets it, because the default depends on the agent's login: see `costCap`.
    "max-cost": { ...values.dollars, field: "maxCostUsd", help: "dollars (default: 50, and none on a subscription)" },
    "max-tokens": { ...limit, field: "maxTokens", help: "tokens, cached ones too (default: none)" },
    "max-time": { ...time, field: "maxTimeMs", default: "12h", help: "the whole run" },
    timeout: { ...time, field: "timeoutMs", default: "60m", help: "one iteration's agent" },
    "idle-timeout": { ...time, field: "idleTimeoutMs", default: "20m", help: "an agent's silence" },
    "check-timeout": { ...time, field: "checkTimeoutMs", default: "15m", help: "one check" },
    delay: { ...time, field: "delayMs", default: "0s", help: "a rest between iterations" },
    every: {
      ...values.timeOrAuto,
      field: "every",
      unset: 0,
      help: "repeat on a timer; with a tracker, keep looking for new issues",
    },
    "max-usage": {
      ...values.percent,
      field: "maxUsage",
      help: "the share of a subscription's window after which to wait for its reset",
    },
    "allow-overage": { ...toggle, field: "allowOverage", help: "go on at a price once a subscription is used up" },
    "no-wait": {
      ...toggle,
      field: "waitForReset",
      store: (isChosen: boolean): boolean => !isChosen,
      unset: true,
      help: "end the run at a usage limit, instead of waiting for its reset",
    },
  }),
};

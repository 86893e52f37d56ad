// This file lists what the drivers for Claude Code and Temporal cannot do. The local driver can do everything.

import { UsageError } from "../core/errors.ts";
import { goalOf } from "../core/pull-requests.ts";
import type { Settings } from "../core/settings.ts";
import type { Choices } from "../engine/settings/choices.ts";
import { CONFIG_FILE } from "../engine/settings/config-file.ts";

/** `chosen` holds the settings file's choices, with the flags on top. */
type Asked = Settings & { flags: Choices; chosen: Choices };

interface Unsupported {
  /** A feature that is no setting has no `isUsed`. The code that meets the feature reads its row. */
  isUsed?(asked: Asked): unknown;
  reason: string;
  /** A flag with this value turns the setting off. */
  off?: string;
  /** The fix says what to do instead, if there is more to say than to leave the setting out. */
  fix?: string;
}

const NO_OTHER_AGENT = "the agent is this session";
const NO_STOPPING = "a hook cannot stop Claude in the middle of a request or a command";
const HAS_ITS_OWN = "this session has its own";
const TEMPORAL_IN_PLUGIN: Unsupported = {
  isUsed: ({ chosen }) => (chosen.temporal ?? "none") !== "none",
  reason: NO_OTHER_AGENT,
  off: "none",
  fix: "run Ralph in a terminal",
};

function onPullRequests(reason: string): Record<"from-pr" | "pr-per-task" | "until", Unsupported> {
  return {
    "from-pr": { isUsed: (asked) => asked.fromPr, reason },
    "pr-per-task": { isUsed: (asked) => asked.prPerTask, reason },
    until: { isUsed: goalOf, reason, off: "open" },
  };
}

/** The keys are drivers, and then settings or features. `detach` is Temporal with no command that follows the run. */
export const UNSUPPORTED = {
  claudeCode: {
    "hidden-check": {
      isUsed: (asked) => asked.hiddenChecks.length > 0,
      reason: "Claude could read it",
      fix: "run Ralph in a terminal",
    },
    sandbox: { isUsed: (asked) => asked.sandbox, reason: "Ralph did not start this session, and cannot confine it" },
    timeout: { isUsed: ({ chosen }) => chosen.timeout, reason: NO_STOPPING, off: "0" },
    "idle-timeout": { isUsed: ({ chosen }) => chosen["idle-timeout"], reason: NO_STOPPING, off: "0" },
    "max-usage": { isUsed: (asked) => asked.maxUsage, reason: "a hook is not told how much is used", off: "0" },
    every: { isUsed: (asked) => asked.every, reason: "each wait would hold the session up", off: "0" },
    "wait-for-human": { isUsed: (asked) => asked.waitForHuman, reason: "the wait would hold the session up" },
    worktree: { isUsed: (asked) => asked.worktree, reason: "this session works in its own folder" },
    temporal: TEMPORAL_IN_PLUGIN,
    ...onPullRequests("each wait for CI would hold the session up"),
    parallel: { isUsed: (asked) => asked.lanes > 1, reason: NO_OTHER_AGENT, off: "1" },
    fallback: { isUsed: (asked) => asked.fallback, reason: NO_OTHER_AGENT, off: "none" },
    escalate: { isUsed: (asked) => asked.escalate, reason: NO_OTHER_AGENT, off: "none" },
    "agent-cmd": {
      isUsed: ({ chosen, agent }) => chosen["agent-cmd"] && agent.name !== "claude",
      reason: NO_OTHER_AGENT,
    },
    agent: {
      isUsed: ({ agent, flags }) => agent.name !== "claude" || (flags.agent ?? "claude") !== "claude",
      reason: NO_OTHER_AGENT,
    },
    model: { isUsed: ({ flags }) => flags.model, reason: HAS_ITS_OWN },
    effort: { isUsed: ({ flags }) => flags.effort, reason: HAS_ITS_OWN },
    "agent-arg": { isUsed: ({ flags }) => flags["agent-arg"], reason: "Ralph did not start this session" },
    permissions: { isUsed: ({ flags }) => flags.permissions, reason: HAS_ITS_OWN },
    allow: { isUsed: ({ flags }) => flags.allow, reason: HAS_ITS_OWN },
    "pass-env": { isUsed: ({ flags }) => flags["pass-env"], reason: HAS_ITS_OWN },
  },
  fresh: {
    temporal: { ...TEMPORAL_IN_PLUGIN, reason: "a --fresh run stays on this machine, and ends with the session" },
  },
  temporal: {
    copy: {
      isUsed: (asked) => asked.copy.length > 0,
      reason: "untracked files stay on this machine",
      fix: "Have --setup make them on the worker.",
    },
    queue: { reason: "a run there holds no lock on this machine to wait for" },
    ...onPullRequests("a pull request is followed from one machine"),
    lfs: { reason: "its files do not travel with snapshots", fix: "Run it on one machine." },
    rollback: { reason: "its work is on the remote, where Ralph takes nothing back" },
  },
  detach: {
    notify: {
      isUsed: (asked) => asked.notify.length > 0,
      reason: "its addresses are secrets, which stay on this machine",
      fix: "Pass --notify none, and have an --after-run hook tell you from the worker.",
    },
  },
} satisfies Record<string, Record<string, Unsupported>>;

function firstUsed(driver: keyof typeof UNSUPPORTED, asked: Asked): (Unsupported & { name: string }) | undefined {
  const rows = Object.entries<Unsupported>(UNSUPPORTED[driver]).map(([name, row]) => ({ name, ...row }));
  return rows.find(({ isUsed }) => isUsed?.(asked));
}

export function refuseOnTemporal(settings: Settings, { isDetached }: { isDetached: boolean }): void {
  for (const driver of isDetached ? (["temporal", "detach"] as const) : (["temporal"] as const)) {
    const row = firstUsed(driver, { ...settings, flags: {}, chosen: {} });
    if (row)
      throw new UsageError(`--${row.name} cannot go with --${driver}: ${row.reason}.`, row.fix ?? "Leave it out.");
  }
}

/** `file` is the settings file's choices. It is null for a resumed run, which does not read that file. */
export function refuseInClaudeCode(
  settings: Settings,
  flags: Choices,
  file: Choices | null,
  { isFresh = false } = {},
): void {
  const row = firstUsed(isFresh ? "fresh" : "claudeCode", { ...settings, flags, chosen: { ...file, ...flags } });
  if (!row) return;
  const { name, reason, off } = row;
  const source =
    name in flags ? `--${name}` : file && name in file ? `${name} in ${CONFIG_FILE}` : `The run's --${name}`;
  const without = name in flags ? "Leave it out" : off && `Add --${name} ${off}`;
  const elsewhere = row.fix ?? (file ? "use /ralph-loop --fresh or a terminal" : "type `ralph resume` in a terminal");
  throw new UsageError(
    `${source} cannot be held inside Claude Code: ${reason}.`,
    without ? `${without}, or ${elsewhere}.` : `To keep it, ${elsewhere}.`,
  );
}

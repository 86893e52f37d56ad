import { UsageError } from "../../core/errors.ts";
import type { Settings } from "../../core/settings.ts";
import { CONFIG_FILE } from "../../engine/settings/config-file.ts";
import type { OptionName } from "../../engine/settings/options.ts";
import type { Choices } from "../../engine/settings/schema.ts";

const NO_OTHER_AGENT = "the agent is this session";
const NO_STOPPING = "a hook cannot stop Claude in the middle of a request or a command";
/** They say how to start the agent, and bound nothing. The user has started this one. */
const THE_SESSIONS_OWN = ["model", "permissions", "allow", "pass-env"] as const;

/**
 * Refuses what a loop inside a Claude Code session could not keep to, wherever it was set. Returns a notice for what the
 * settings file says of how to start an agent. A resumed run reads no such file.
 */
export function refuseUnsupported(settings: Settings, flags: Choices, settingsFile: Choices | null): string | null {
  const [file, isResume] = [settingsFile ?? {}, settingsFile === null];
  const chosen = { ...file, ...flags };
  const { agent } = settings;
  const unheld: [name: OptionName, isSet: unknown, why: string, lift?: string][] = [
    ["hidden-check", settings.hiddenChecks.length > 0, "Claude could read it"],
    ["sandbox", settings.sandbox, "Ralph did not start this session, and cannot confine it"],
    ["timeout", chosen.timeout, NO_STOPPING, "0"],
    ["idle-timeout", chosen["idle-timeout"], NO_STOPPING, "0"],
    ["every", settings.every, "each wait would hold the session up", "0"],
    ["wait-for-human", settings.waitForHuman, "the wait would hold the session up"],
    ["worktree", settings.worktree, "this session works in its own folder"],
    ["temporal", chosen.temporal && chosen.temporal !== "none", NO_OTHER_AGENT, "none"],
    ["parallel", settings.lanes > 1, NO_OTHER_AGENT, "1"],
    ["fallback", settings.fallback, NO_OTHER_AGENT, "none"],
    ["escalate", settings.escalate, NO_OTHER_AGENT, "none"],
    [chosen["agent-cmd"] ? "agent-cmd" : "agent", agent.name !== "claude", NO_OTHER_AGENT],
    ["agent", flags.agent && flags.agent !== "claude", NO_OTHER_AGENT],
    ...THE_SESSIONS_OWN.map((name): [OptionName, unknown, string] => [name, flags[name], "this session has its own"]),
  ];
  const [name, , why, lift] = unheld.find(([, isSet]) => isSet) ?? [];
  if (name) {
    const source = name in flags ? `--${name}` : name in file ? `${name} in ${CONFIG_FILE}` : `The run's --${name}`;
    const without = name in flags ? "Leave it out" : lift ? `Add --${name} ${lift}` : null;
    const elsewhere =
      name === "hidden-check"
        ? "run Ralph in a terminal"
        : isResume
          ? "type `ralph resume` in a terminal"
          : "use /ralph-loop --fresh or a terminal";
    throw new UsageError(
      `${source} cannot be held inside Claude Code: ${why}.`,
      without ? `${without}, or ${elsewhere}.` : `To keep it, ${elsewhere}.`,
    );
  }
  const unused = THE_SESSIONS_OWN.filter((each) => (each === "model" ? agent.model : file[each]));
  return unused.length > 0
    ? `This session keeps its own model and permissions, whatever is set for ${unused.join(" and ")}.`
    : null;
}

import type { Settings } from "../core/settings.ts";
import { simpleCommands } from "../system/process/shell-syntax.ts";
import type { Call } from "./agent.ts";

/** This `--allow` rule permits every command, for any agent. */
export const EVERY_COMMAND = "Bash";

/** Claude Code allows such commands by itself. `rm` is left out, since git can remove a project's files. */
const BASIC_COMMANDS =
  "git echo printf cat cd ls pwd head tail grep rg find wc sort uniq diff sed which true test sleep mkdir touch cp mv";

const PROGRAM = /^(?:env +)?(?:\w+=[^\s()]* +)*[\w./@+-]+(?=\s|$)/;

type Allowed = Record<"commands" | "tools" | "folders" | "claudeRules", string[]>;

/** Sorts `--allow` rules into commands, `tool:NAME` (the agent's own name), `/PATH/`, and Claude Code's own syntax. */
export function readAllow(allow: string[]): Allowed {
  const allowed: Allowed = { commands: [], tools: [], folders: [], claudeRules: [] };
  for (const rule of allow) {
    if (rule.startsWith("tool:")) allowed.tools.push(rule.slice("tool:".length));
    else if (/^\/(?:.*\/)?$/.test(rule)) allowed.folders.push(rule);
    else if (/^(?:[A-Z][a-z]\w*(?:\(|,|$)|mcp__)/.test(rule)) allowed.claudeRules.push(rule);
    else allowed.commands.push(rule);
  }
  return allowed;
}

/** A grant is what standard permissions allow besides edits, for an agent that takes a list of commands. */
export interface Grant extends Pick<Allowed, "tools" | "folders"> {
  /** Each command may take further arguments. Null allows every command. */
  commands: string[] | null;
}

export function standardGrant({ allow }: Pick<Settings, "allow">, call: Pick<Call, "tools" | "checks">): Grant {
  const { commands, tools, folders, claudeRules } = readAllow(allow);
  if (claudeRules.includes(EVERY_COMMAND)) return { commands: null, tools, folders };
  const named = commandsToAllow([...call.checks, ...commands]);
  return { commands: [...new Set([...BASIC_COMMANDS.split(" "), ...call.tools, ...named])], tools, folders };
}

/** Lists the commands that some lines of shell need, where each command may then take further arguments. */
export function commandsToAllow(lines: string[]): string[] {
  // A bare program that is piped into may be `sh`, which would run anything if it could take arguments.
  return lines.flatMap(simpleCommands).flatMap(({ text, piped }) => (!piped || text.includes(" ") ? text : []));
}

/** Returns the grant that limits this call, or null when no `--allow` would lift a denial. */
export function grantInForce(settings: Settings, call: Call): Grant | null {
  return call.readOnly || settings.permissions === "full" ? null : standardGrant(settings, call);
}

/** Lists the `--allow` rules that a line of shell needs beyond a grant. */
export function missingRules(line: string, { commands }: Grant): string[] {
  if (commands === null) return [];
  return simpleCommands(line)
    .filter(({ text }) => !commands.some((command) => `${text} `.startsWith(`${command} `)))
    .map(({ text }) => programOf(text) ?? EVERY_COMMAND);
}

/** Returns a command's program with the variables that are set before it, since a rule must repeat those. */
export function programOf(command: string): string | undefined {
  return PROGRAM.exec(command)?.[0];
}

export interface Permissions {
  args: string[];
  env: NodeJS.ProcessEnv;
}

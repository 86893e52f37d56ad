import type { Settings } from "../../core/settings.ts";
import { simpleCommands } from "../../system/process/shell-syntax.ts";
import type { Call } from "../agent.ts";
import { readAllow } from "../permissions.ts";

type Choices = Pick<Settings, "permissions" | "allow">;

/** `acceptEdits` alone denies `git commit`, and even `echo "exit $?"`, and still exits 0. */
const ALWAYS = ["git", "echo"];
/** The CLI refuses `--dangerously-skip-permissions` from root, who gets each tool by rule instead. */
const EVERYTHING = ["Bash", "Read", "Write", "Edit", "NotebookEdit", "WebFetch", "WebSearch"];

/** The other tools are gone, so that no rule in the user's own settings can allow one. */
export const READ_ONLY = ["--tools", "Read,Grep,Glob", "--strict-mcp-config", "--permission-mode", "dontAsk"];

/** Ralph's own rules, and those for the commands in `--allow`. */
export function grantedRules(
  { permissions, allow }: Choices,
  { tools, checks }: Pick<Call, "tools" | "checks">,
): string[] {
  if (permissions === "full") return EVERYTHING;
  return [...new Set([...ALWAYS, ...tools, ...checks, ...readAllow(allow).commands].flatMap(commandRules))];
}

export function permissionArguments({ permissions, allow }: Choices, granted: string[]): string[] {
  if (permissions === "full" && process.getuid?.() !== 0) return ["--dangerously-skip-permissions"];
  const { claudeRules, tools, folders } = readAllow(allow);
  const usersRules = [...claudeRules, ...tools];
  return [
    ...["--permission-mode", "acceptEdits"],
    // Not `--allowedTools`, which splits at any space or comma after a `)`, even a quoted or escaped one: the check
    // `grep ') Bash ('` would allow every command. Settings keep each rule whole, and add to the user's own.
    ...["--settings", JSON.stringify({ permissions: { allow: granted } })],
    ...folders.flatMap((folder) => ["--add-dir", folder]),
    ...(usersRules.length > 0 ? ["--allowedTools", ...usersRules] : []),
  ];
}

/**
 * Each command in a line may take further arguments, unless it is piped into: that one may be `sh`. A line with braces
 * or a substitution matches only a rule for the whole of it.
 */
function commandRules(line: string): string[] {
  const parts = simpleCommands(line).map(({ text, piped }) => (piped ? exactRule(text) : prefixRule(text)));
  return /[{$`(]/.test(line) ? [exactRule(line), ...parts] : parts;
}

export function prefixRule(command: string): string {
  return `Bash(${escaped(command)}:*)`;
}

/** A `*` is plain text only in a prefix rule. Anywhere else it matches anything. */
function exactRule(command: string): string {
  return command.includes("*") ? prefixRule(command) : `Bash(${escaped(command)})`;
}

function escaped(command: string): string {
  return command.replace(/[\\()]/g, "\\$&");
}

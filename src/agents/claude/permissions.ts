import type { Settings } from "../../core/settings.ts";
import { shellQuote } from "../../core/text.ts";
import { simpleCommands } from "../../system/process/shell-syntax.ts";
import type { Call } from "../agent.ts";
import { programOf, readAllow } from "../permissions.ts";
import { habitsHook } from "./shell-habits.ts";
import type { Denial, SystemEvent } from "./stream.ts";

/** `acceptEdits` alone denies `git commit`, and even `echo "exit $?"`, and still exits 0. */
const ALWAYS = ["git", "echo"];
/** The CLI refuses `--dangerously-skip-permissions` from root, who gets each tool by rule instead. */
const EVERYTHING = ["Bash", "Read", "Write", "Edit", "NotebookEdit", "WebFetch", "WebSearch"];

/** The CLI judges these wrappers by the command that they run. */
const WRAPPERS = /^(?:(?:timeout \S+|time|nice|nohup|xargs) +(?!-))+/;

/** These flags remove all other tools, so that no rule in the user's own settings can allow one. */
export function readOnlyArguments({ checks }: Pick<Call, "checks">): string[] {
  const common = ["--strict-mcp-config", "--permission-mode", "dontAsk"];
  if (checks.length === 0) return ["--tools", "Read,Grep,Glob", ...common];
  const settings = JSON.stringify({
    permissions: { allow: checks.flatMap(commandRules) },
    hooks: beforeBash(hookAllowingOnly(checks)),
  });
  // The CLI would keep a folder of sessions for each scratch copy.
  return ["--tools", "Read,Grep,Glob,Bash", ...common, "--settings", settings, "--no-session-persistence"];
}

function beforeBash(command: string): object {
  return { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command }] }] };
}

/** The user's own rules may allow other commands, and only a hook outranks them. It reads the tool's call as JSON. */
function hookAllowingOnly(commands: string[]): string {
  const patterns = commands.map((command) => `-e ${shellQuote(`"command":${JSON.stringify(command)}`)}`);
  return `grep -qF ${patterns.join(" ")} || { echo 'Only the checks may run, exactly as they are given.' >&2; exit 2; }`;
}

export function grantedRules(
  { permissions, allow }: Settings,
  { tools, checks }: Pick<Call, "tools" | "checks">,
): string[] {
  if (permissions === "full") return EVERYTHING;
  return [...new Set([...ALWAYS, ...tools, ...checks, ...readAllow(allow).commands].flatMap(commandRules))];
}

export function permissionArguments(
  { permissions, allow }: Settings,
  granted: string[],
  call: Pick<Call, "tools"> = { tools: [] },
): string[] {
  if (permissions === "full" && process.getuid?.() !== 0) return ["--dangerously-skip-permissions"];
  const { claudeRules, tools, folders } = readAllow(allow);
  const hooks = permissions === "full" ? undefined : beforeBash(habitsHook(call.tools));
  const usersRules = [...claudeRules, ...tools];
  return [
    ...["--permission-mode", "acceptEdits"],
    // `--allowedTools` splits at any space or comma after a `)`, even a quoted one, so the check `grep ') Bash ('`
    // would allow every command. `--settings` keeps each rule whole, and adds to the user's own.
    ...["--settings", JSON.stringify({ permissions: { allow: granted }, hooks })],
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

function prefixRule(command: string): string {
  return `Bash(${escaped(command)}:*)`;
}

/** A `*` is plain text only in a prefix rule. Anywhere else it matches anything. */
function exactRule(command: string): string {
  return command.includes("*") ? prefixRule(command) : `Bash(${escaped(command)})`;
}

function escaped(command: string): string {
  return command.replace(/[\\()]/g, "\\$&");
}

/** Returns the further rules that would have allowed a denied call. Some denials cannot be lifted by any rule. */
export function rulesToAllow(denial: Denial, reason: SystemEvent | undefined, granted: string[]): string[] {
  const { tool_name: tool, tool_input: input } = denial;
  const { decision_reason_type: type = "", message = "" } = reason ?? {};
  // A file that the CLI protects, and a `deny` rule or a hook of the user's, outrank every rule that allows.
  if (["safetyCheck", "rule", "hook"].includes(type) || message.endsWith("has been denied.")) return [];
  if (tool === "Bash") {
    const missing = programsToApprove(input.command, message)
      .map(prefixRule)
      .filter((rule) => !granted.includes(rule));
    return missing.length > 0 ? missing : ["Bash"];
  }
  if (!["Read", "Edit", "Write"].includes(tool) || !/^\/[\w./@+-]+$/.test(input.file_path)) return [tool];
  // With a path, `Edit` covers every tool that writes. Two slashes start an absolute one.
  return [`${tool === "Read" ? "Read" : "Edit"}(/${input.file_path})`];
}

/** Returns nothing for a command denied for its form, such as `$VAR`, `( )`, `cd` before git or an outside path. */
function programsToApprove(command: string, message: string): string[] {
  if (message && !/requires? approval/.test(message)) return [];
  const named = /requires? approval: (.+)/s.exec(message)?.[1] ?? command;
  return simpleCommands(command).flatMap(({ text }) => {
    const program = programOf(text.replace(WRAPPERS, ""));
    return program && program !== "cd" && named.includes(program) ? program : [];
  });
}

import type { Settings } from "../../core/settings.ts";
import type { Call } from "../agent.ts";

/** `acceptEdits` alone denies every command that changes anything, `git commit` too, and still exits 0. */
export function permissionArguments({ permissions, allow }: Settings, { tools, checks }: Call): string[] {
  if (permissions === "full" && process.getuid?.() !== 0) return ["--dangerously-skip-permissions"];
  // The CLI refuses that flag from root, who gets every command and the web by rule instead.
  const granted =
    permissions === "full"
      ? ["Bash", "WebFetch", "WebSearch"]
      : ["git", ...tools, ...checks.flatMap(simpleCommands)].map(commandRule);
  return ["--permission-mode", "acceptEdits", "--allowedTools", ...new Set([...granted, ...allow.map(userRule)])];
}

/** The rules that would have allowed a denied call. `message` is the CLI's own account of the denial. */
export function rulesToAllow(tool: string, command: string | undefined, message: string): string[] {
  if (tool !== "Bash" || command === undefined) return [tool];
  const named = /requires? approval: (.+)/s.exec(message)?.[1]?.split(", ");
  const parts = named ?? simpleCommands(command).filter((part) => !/^cd\b/.test(part));
  const programs = parts.flatMap((part) => /^(?:\w+=\S* +)*([\w./@+-]+)(?:\s|$)/.exec(part)?.[1] ?? []);
  return programs.length > 0 ? programs.map(commandRule) : ["Bash"];
}

/** A rule in the CLI's own syntax passes through. Anything else is a command. */
function userRule(rule: string): string {
  return /^(?:[A-Z]\w*(?:\(|,|$)|mcp__)/.test(rule) ? rule : commandRule(rule);
}

/** The CLI cuts its list of rules at a closing parenthesis, so a command is allowed up to its first one. */
function commandRule(command: string): string {
  const [start = ""] = command.split(/[()]/);
  return start === command ? `Bash(${command}:*)` : `Bash(${start}*)`;
}

/** The CLI matches each part of a compound command by itself. */
function simpleCommands(command: string): string[] {
  const parts = command.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^;&|\n()])+/g) ?? [];
  return parts.map((part) => part.trim()).filter(Boolean);
}

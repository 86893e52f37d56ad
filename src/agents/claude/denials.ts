import { simpleCommands } from "../../system/process/shell-syntax.ts";
import { programOf } from "../permissions.ts";
import type { Denial } from "./events.ts";
import { prefixRule } from "./permissions.ts";

/** The CLI's own account of a denial. */
export interface Reason {
  type: string;
  message: string;
}

/** The CLI looks through these to the command that they run. */
const WRAPPERS = /^(?:(?:timeout \S+|time|nice|nohup|xargs) +(?!-))+/;

/** The rules, besides those granted, that would have allowed a denied call. There are none for some. */
export function rulesToAllow(denial: Denial, reason: Reason | undefined, granted: string[]): string[] {
  const { tool_name: tool, tool_input: input } = denial;
  const { type = "", message = "" } = reason ?? {};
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

/** None when a command was denied for its form, such as `$VAR`, `( )`, `cd` before git or a path outside the project. */
function programsToApprove(command: string, message: string): string[] {
  if (message && !/requires? approval/.test(message)) return [];
  const named = /requires? approval: (.+)/s.exec(message)?.[1] ?? command;
  return simpleCommands(command).flatMap(({ text }) => {
    const program = programOf(text.replace(WRAPPERS, ""));
    return program && program !== "cd" && named.includes(program) ? program : [];
  });
}

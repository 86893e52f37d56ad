import type { Settings } from "../../core/settings.ts";
import type { Call } from "../agent.ts";
import { type Grant, missingRules } from "../permissions.ts";

const READING = ["Read", "Grep", "glob", "finder"];
/** Each shell tool, and the input that holds its command. */
const SHELLS = { Bash: "cmd", shell_command: "command" };

/** The first rule that matches wins, so the user's come first. */
export function permissionSettings(
  call: Call,
  settings: Settings,
  { commands }: Grant,
  own: Record<string, unknown>,
): object {
  if (call.readOnly) {
    const rules = [...READING.map((tool) => ({ tool, action: "allow" })), { tool: "*", action: "reject" }];
    return {
      "amp.tools.enable": READING,
      "amp.permissions": rules,
      "amp.dangerouslyAllowAll": false,
      "amp.mcpServers": {},
    };
  }
  if (settings.permissions === "full") return { "amp.dangerouslyAllowAll": true };
  const rejections = Object.entries(SHELLS).flatMap(([tool, input]) =>
    commands ? { tool, matches: { [input]: String(unlisted([...commands, ...call.checks])) }, action: "reject" } : [],
  );
  const rules = [[own["amp.permissions"] ?? []].flat(), rejections, { tool: "*", action: "allow" }].flat();
  return { "amp.permissions": rules, "amp.dangerouslyAllowAll": false };
}

/** The `--allow` rules for a line that these settings reject. */
export function rejectedFor(line: string, grant: Grant): string[] {
  return grant.commands && unlisted(grant.commands).test(line) ? missingRules(line, grant) : [];
}

/**
 * Matches a line of shell that starts with none of these commands. Amp lets `^` match after each newline, as in the body
 * of a commit message, so the start is found by looking behind.
 */
function unlisted(commands: string[]): RegExp {
  const escaped = commands.map((command) => command.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`(?<![\\s\\S])(?!\\s*(?:${escaped.join("|")})(?:[\\s;&|]|$))`);
}

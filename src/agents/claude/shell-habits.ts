// Claude Code denies `$VAR` and `( … )` whatever they run, and no rule lifts that. A hook can, and a `deny` rule still
// outranks it. The patterns here are for `grep -E`, and match a line of shell as it is written in a JSON string.
import { shellQuote } from "../../core/text.ts";

const NAME = "[A-Za-z_][A-Za-z0-9_]*";
const VARIABLE = String.raw`\$(${NAME}|\{${NAME}(:?-[A-Za-z0-9_./-]*)?\}|\?|\{PIPESTATUS\[[0-9]\]\})`;
const PLAIN = "[A-Za-z0-9_./:=@%+,*-]";
const SINGLE_QUOTED = String.raw`'[^'"\]*'`;
const DOUBLE_QUOTED = String.raw`\\"([^"\$${"`"}]|${VARIABLE})*\\"`;
const WORD = `(${PLAIN}|${VARIABLE}|${SINGLE_QUOTED}|${DOUBLE_QUOTED})+`;
/** No part of this path starts with a dot, so it leads down from the working folder. */
const SUBFOLDER = String.raw`(\./)?([A-Za-z0-9_][A-Za-z0-9_.-]*/?)+`;
/** These forms name no file, so they read only the pipe. */
const FILTER = `(head|tail|wc)( +(-[nlc]|-?[0-9]+))*|grep( +-[EFicnv]+)* +([A-Za-z0-9_]+|'[A-Za-z0-9_][^'"\\]*')`;
const DISCARD = "( +(2>&1|[12]?> ?/dev/null))*";

/** Only such a line needs the hook. The CLI's own judgement stands for any other. */
const NEEDS_HOOK = String.raw`"command":"([^"\]|\\.)*[$(]`;
const LEFT_TO_CLI = String.raw`\$\{?[A-Z0-9_]*(KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH)|"dangerouslyDisableSandbox":true`;

/**
 * Returns a hook that allows a line which only enters sub-folders, echoes, and runs tools that may take any arguments
 * anyway. It allows no substitution, no assignment and no redirection to a file.
 */
export function habitsHook(tools: string[]): string {
  const programs = ["echo", ...tools].map((tool) => tool.replace(/[\\^$.*+?()[{|]/g, "\\$&")).join("|");
  const command = `((${programs})( +${WORD})*|cd +${SUBFOLDER}|${FILTER})${DISCARD}`;
  const grouped = String.raw`(\( *)?${command}( *\)${DISCARD})?`;
  const line = String.raw`"tool_input":\{"command":"${grouped}( *(&&|\|\||\||;) *${grouped})*"[,}]`;
  const has = (flags: string, pattern: string): string =>
    `printf '%s\\n' "$call" | LC_ALL=C grep -q${flags} -e ${shellQuote(pattern)}`;
  const allow = JSON.stringify({ hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" } });
  const isHabit = [has("E", NEEDS_HOOK), has("E", line), `! ${has("Ei", LEFT_TO_CLI)}`].join(" && ");
  return `call=$(cat); if ${isHabit}; then echo ${shellQuote(allow)}; fi`;
}

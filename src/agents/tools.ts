import type { Activity } from "../core/events.ts";

export type ToolUse = Extract<Activity, { kind: "tool" }>;

// What Claude Code, Gemini CLI, OpenCode and Amp call their tools, and the inputs of those.
const SHELL = /^(?:bash|(?:run_)?shell_command)$/i;
const EDITOR =
  /^(?:write|(?:multi|notebook)?edit|replace|(?:write|create|edit|delete)_file|undo_edit|(?:apply_)?patch)$/i;
const PATHS = ["file_path", "filePath", "notebook_path", "path"];
const DETAILS = ["command", "cmd", "pattern", ...PATHS, "dir_path", "url", "query", "description"];
const PATCHED = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)/gm;

export function toolUse(name: string, input: Record<string, unknown>): ToolUse {
  const first = (keys: string[]): string | undefined =>
    keys.map((key) => input[key]).find((value) => typeof value === "string");
  const patched = [...(first(["patchText"]) ?? "").matchAll(PATCHED)].map(([, path]) => path);
  const writes = EDITOR.test(name) ? [first(PATHS), ...patched].filter((path) => path !== undefined) : [];
  return {
    kind: "tool",
    name,
    detail: first(DETAILS) ?? writes.join(", "),
    ...(SHELL.test(name) && { shell: true }),
    ...(writes.length > 0 && { writes }),
  };
}

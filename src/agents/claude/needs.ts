import { resolve } from "node:path";
import type { Needs } from "../../process/program.ts";
import { homeOf, hostOf } from "../user-settings.ts";

const FILES = [".credentials.json", "settings.json", "CLAUDE.md"];
const FOLDERS = ["agents", "commands", "hooks", "output-styles", "plugins", "rules", "skills"];

export function claudeFolder(env: NodeJS.ProcessEnv): string {
  return env.CLAUDE_CONFIG_DIR || resolve(homeOf(env), ".claude");
}

/** The hosts that renew a login are left out: the new token would go with the throwaway folder, and log the user out. */
export function sandboxNeeds(env: NodeJS.ProcessEnv): Needs {
  const seeds = [
    resolve(env.CLAUDE_CONFIG_DIR || homeOf(env), ".claude.json"),
    ...[...FILES, ...FOLDERS].map((name) => resolve(claudeFolder(env), name)),
  ];
  return {
    hosts: [hostOf(env.ANTHROPIC_BASE_URL) ?? "api.anthropic.com"],
    writable: [],
    state: { variable: "CLAUDE_CONFIG_DIR", seeds },
  };
}

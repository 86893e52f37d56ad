import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { claudeFolder } from "../../agents/claude/settings.ts";
import { fields } from "../../agents/json-lines.ts";
import { readSettings } from "../../agents/user-settings.ts";

const STATE_FILE = ".claude/ralph-loop.local.md";
const OTHER_PLUGIN = /^ralph-(?:loop|wiggum)@(?!afk-ralph$)/;

/** Anthropic's plugin has the same commands and a Stop hook of its own, so the two would conflict. */
export function officialPluginWarnings(cwd: string, env: NodeJS.ProcessEnv): string[] {
  const files = [
    join(claudeFolder(env), "settings.json"),
    join(cwd, ".claude/settings.json"),
    join(cwd, ".claude/settings.local.json"),
  ];
  const plugins = files.map((file) => readSettings(file, z.object({ enabledPlugins: fields }))?.enabledPlugins);
  const warnings = Object.entries(Object.assign({}, ...plugins))
    .filter(([name, enabled]) => enabled && OTHER_PLUGIN.test(name))
    .map(([name]) => `The plugin ${name} is on too, with the same commands. Turn it off: /plugin disable ${name}`);
  if (existsSync(join(cwd, STATE_FILE)))
    warnings.push(
      `The official plugin has a loop here, which can keep Claude going when Ralph stops. Delete ${STATE_FILE}.`,
    );
  return warnings;
}

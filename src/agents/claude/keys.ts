import { join } from "node:path";
import * as z from "zod";
import { AWS_KEYS, GOOGLE_KEYS, variablesIn } from "../environment.ts";
import { fields, text } from "../json-lines.ts";
import { readSettings } from "../user-settings.ts";
import { claudeFolder } from "./needs.ts";

/** By the end of the variable that chooses a cloud, such as CLAUDE_CODE_USE_BEDROCK. */
const CLOUD_KEYS = {
  BEDROCK: AWS_KEYS,
  MANTLE: AWS_KEYS,
  ANTHROPIC_AWS: AWS_KEYS,
  VERTEX: GOOGLE_KEYS,
  FOUNDRY: ["AZURE_CLIENT_*", "AZURE_TOKEN_CREDENTIALS"],
};
const settingsFile = z.object({ env: fields, apiKeyHelper: text });

/** The variables that Claude Code logs in with. A project's settings are not read, since an agent can write to them. */
export function claudeKeys(env: NodeJS.ProcessEnv): string[] {
  const own = readSettings(join(claudeFolder(env), "settings.json"), settingsFile);
  const chosen = { ...env, ...own?.env };
  const clouds = Object.entries(CLOUD_KEYS).flatMap(([cloud, keys]) =>
    /^(?:1|true|yes|on)$/i.test(String(chosen[`CLAUDE_CODE_USE_${cloud}`])) ? keys : [],
  );
  return ["ANTHROPIC_*", "CLAUDE_*", ...clouds, ...variablesIn(own?.apiKeyHelper ?? "")];
}

import { AWS_KEYS, GOOGLE_KEYS, variablesIn } from "../environment.ts";
import { readLoginSettings } from "./needs.ts";

/** By the end of the variable that chooses a cloud, such as CLAUDE_CODE_USE_BEDROCK. */
const CLOUD_KEYS = {
  BEDROCK: AWS_KEYS,
  MANTLE: AWS_KEYS,
  ANTHROPIC_AWS: AWS_KEYS,
  VERTEX: GOOGLE_KEYS,
  FOUNDRY: ["AZURE_CLIENT_*", "AZURE_TOKEN_CREDENTIALS"],
};

/** The variables that Claude Code logs in with. A project's settings are not read, since an agent can write to them. */
export function claudeKeys(env: NodeJS.ProcessEnv): string[] {
  const { switches, apiKeyHelper } = readLoginSettings(env);
  const clouds = Object.entries(CLOUD_KEYS).flatMap(([cloud, keys]) => (switches.includes(cloud) ? keys : []));
  return ["ANTHROPIC_*", "CLAUDE_*", ...clouds, ...variablesIn(apiKeyHelper)];
}

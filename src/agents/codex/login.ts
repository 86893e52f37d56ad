import { type Ask, keyIn, type Login, unanswered } from "../login.ts";
import type { Config } from "./settings.ts";

export const LOG_IN = "log in with `codex login`, or set a valid CODEX_API_KEY";

/** `codex login status` knows only of a stored login to OpenAI, and not of the keys that `codex exec` takes. */
export async function codexLogin(ask: Ask, config: Config, env: NodeJS.ProcessEnv): Promise<Login> {
  const variable = config.provider?.env_key;
  if (variable)
    return env[variable] ? keyIn(variable) : { state: "out", detail: `set ${variable}, its provider's key` };
  if (config.mayUseOtherProvider) return { state: "unknown", detail: "its settings choose a provider or a profile" };
  if (env.CODEX_API_KEY) return keyIn("CODEX_API_KEY");

  const { code, stderr } = await ask(["codex", "login", "status"]);
  if (/^Not logged in/m.test(stderr)) return { state: "out", detail: LOG_IN };
  if (code !== 0) return unanswered("codex login status");
  if (/using ChatGPT/.test(stderr)) return { state: "in", detail: "is logged in to ChatGPT", subscription: true };
  if (/API key/.test(stderr)) return { state: "in", detail: "has a stored key", subscription: false };
  return { state: "in", detail: "is logged in" };
}

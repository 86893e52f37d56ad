import { type Ask, type Login, unanswered } from "../login.ts";
import { type Config, isSubscribed } from "./settings.ts";

export const LOG_IN = "log in with `opencode auth login`, or set a valid key for the provider";

/** OpenCode lists a provider's models once it has a login, a key in the environment, or an entry in the settings. */
export async function opencodeLogin(ask: Ask, name: string, config: Config, env: NodeJS.ProcessEnv): Promise<Login> {
  if (!name) return { state: "unknown", detail: "no model is named, so it picks a provider itself" };
  if (isSubscribed(name, env)) return { state: "in", detail: `is logged in to ${name}`, subscription: true };
  if (config.providers[name])
    return { state: "unknown", detail: `its settings describe ${name}, with or without a key` };
  const { code, stderr } = await ask(["opencode", "models", name]);
  if (stderr.includes("Provider not found")) return { state: "out", detail: `${LOG_IN} ${name}` };
  return code === 0
    ? { state: "in", detail: `has ${name} set up`, subscription: false }
    : unanswered("opencode models");
}

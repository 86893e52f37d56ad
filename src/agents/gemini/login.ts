import { type Ask, type Login, unanswered } from "../login.ts";

export const LOG_IN = "run `gemini` once to log in, or set a valid GEMINI_API_KEY";
export const EXIT_NO_LOGIN = 41;

/**
 * It has no command for this, but looks for a way to log in, and for its key, before it lists extensions. An empty
 * prompt would get further, and reach the model if a SessionStart hook gave it some text.
 */
export async function geminiLogin(ask: Ask, chosen: string | undefined, env: NodeJS.ProcessEnv): Promise<Login> {
  const { code } = await ask(["gemini", "--skip-trust", "--list-extensions"], { NO_BROWSER: "true" });
  if (code === EXIT_NO_LOGIN) return { state: "out", detail: LOG_IN };
  if (code !== 0) return unanswered("gemini --list-extensions");
  const subscription = chosen === "oauth-personal";
  if (chosen ? chosen === "gemini-api-key" : env.GEMINI_API_KEY)
    return { state: "in", detail: "has a key", subscription };
  return { state: "unknown", detail: "it has a way to log in, and shows the result only in a call", subscription };
}

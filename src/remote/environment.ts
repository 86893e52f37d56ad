import { UsageError } from "../core/errors.ts";

/** The first of these variables that is set. `fetch` would print a value that it cannot put in a header. */
export function tokenIn(env: NodeJS.ProcessEnv, names: string[]): { token: string; from: string } | null {
  for (const from of names) {
    const token = env[from]?.trim();
    if (!token) continue;
    if (/^[ -~]+$/.test(token)) return { token, from };
    throw new UsageError(`${from} holds a character that no token has.`, "Set it to the token alone, on one line.");
  }
  return null;
}

/** The address in a variable, without a last slash. */
export function addressIn(env: NodeJS.ProcessEnv, name: string): string | null {
  const value = env[name]?.trim();
  if (!value) return null;
  const url = URL.parse(value);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password)
    return url.origin + url.pathname.replace(/\/+$/, "");
  throw new UsageError(`${name} is not the address of a server.`, "Set it to https://HOST/PATH, with no password.");
}

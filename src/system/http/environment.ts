import { UsageError } from "../../core/errors.ts";

/** Returns the token in the first of these variables that is set. Refuses one that cannot go in a header. */
export function tokenIn(env: NodeJS.ProcessEnv, names: string[]): { token: string; from: string } | null {
  for (const from of names) {
    const token = env[from]?.trim();
    if (!token) continue;
    if (/^[ -~]+$/.test(token)) return { token, from };
    throw new UsageError(`${from} holds a character that no token has.`, "Set it to the token alone, on one line.");
  }
  return null;
}

/** Returns the address in a variable, without a trailing slash. */
export function addressIn(env: NodeJS.ProcessEnv, name: string): string | null {
  const value = env[name]?.trim();
  if (!value) return null;
  const url = URL.parse(value);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password)
    return url.origin + url.pathname.replace(/\/+$/, "");
  throw new UsageError(`${name} is not the address of a server.`, "Set it to https://HOST/PATH, with no password.");
}

/**
 * As with curl and git, a lower-case variable wins. An unset one becomes empty, or undici would look in `process.env`.
 */
export function proxiesIn(env: NodeJS.ProcessEnv): { httpProxy: string; httpsProxy: string; noProxy: string } {
  const eitherCase = (name: string): string => env[name.toLowerCase()]?.trim() || env[name]?.trim() || "";
  const proxyIn = (name: string): string => {
    const value = eitherCase(name).replace(/^socks5h:/i, "socks5:");
    if (!value) return "";
    const url = URL.parse(value.includes("://") ? value : `http://${value}`);
    // A password may hold a `%` that escapes nothing.
    if (url && /^(?:https?|socks5):$/.test(url.protocol) && url.host)
      return url.href.replace(/%(?![\da-f]{2})/gi, "%25");
    throw new UsageError(`${name} is not the address of a proxy.`, "Set it to http://HOST:PORT, or unset it.");
  };
  return { httpProxy: proxyIn("HTTP_PROXY"), httpsProxy: proxyIn("HTTPS_PROXY"), noProxy: eitherCase("NO_PROXY") };
}

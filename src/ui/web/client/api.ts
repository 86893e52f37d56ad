import { useEffect, useState } from "preact/hooks";
import { type RunAddress, TOKEN_KEY } from "../protocol.ts";

const TIMEOUT_MS = 15_000;
const RETRYING = "The connection is lost, so this may be out of date. Trying again…";
const NO_ANSWER = "No answer came from `ralph ui`. If six of its windows are open, close one.";
const UNREACHABLE = "`ralph ui` cannot be reached. See that it is still running.";
const REFUSED = "This run is gone, or `ralph ui` was started again. Open the address that it printed.";

/** No answer came, so the server may or may not have acted. */
export class Unanswered extends Error {}

const token = takeToken();

/** Takes the token out of the address bar, where it would be seen, copied and bookmarked. */
function takeToken(): string {
  const url = new URL(location.href);
  const given = url.searchParams.get("token") ?? "";
  url.searchParams.delete("token");
  history.replaceState(null, "", url);
  localStorage.setItem(TOKEN_KEY, given);
  return given;
}

export function pathOf({ project, run }: RunAddress): string {
  return `/api/runs/${encodeURIComponent(project)}/${encodeURIComponent(run)}`;
}

/** Rejects with an error whose message is fit to show. */
export async function request(
  path: string,
  options: { query?: object; body?: object; timeoutMs?: number },
): Promise<string> {
  const { query, body, timeoutMs = TIMEOUT_MS } = options;
  // Under the page's own policy, `no-referrer`, a browser may send a POST's Origin as null.
  const post: RequestInit = { method: "POST", body: JSON.stringify(body), referrerPolicy: "strict-origin" };
  const init = { ...(body && post), signal: AbortSignal.timeout(timeoutMs) };
  const { ok, status, text } = await fetch(`${path}?${new URLSearchParams({ ...query, token })}`, init)
    .then(async (response) => ({ ok: response.ok, status: response.status, text: await response.text() }))
    .catch(({ name }: Error) => {
      throw new Unanswered(name === "TimeoutError" ? NO_ANSWER : UNREACHABLE);
    });
  if (!ok) throw new Error(status === 401 || status === 403 ? REFUSED : text);
  return text;
}

/**
 * Returns the latest value of each field, and a warning while the connection is down. The browser reconnects by itself,
 * and is then sent every field. A hidden tab disconnects, because a browser has only six connections to one server.
 */
export function useFeed<Fields>(path: string, names: (keyof Fields & string)[]): [Partial<Fields>, string] {
  const [fields, setFields] = useState<Partial<Fields>>({});
  const [warning, setWarning] = useState("");
  useEffect(() => {
    let source: EventSource | undefined;
    const connect = (): void => {
      source?.close();
      if (document.hidden) return;
      source = new EventSource(`${path}?token=${token}`);
      source.onopen = () => setWarning("");
      source.onerror = () => setWarning(source?.readyState === EventSource.CLOSED ? REFUSED : RETRYING);
      for (const name of names)
        source.addEventListener(name, ({ data }) => setFields((old) => ({ ...old, [name]: JSON.parse(data) })));
    };
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      document.removeEventListener("visibilitychange", connect);
      source?.close();
    };
  }, [path]);
  return [fields, warning];
}

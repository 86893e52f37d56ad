import { useEffect, useState } from "preact/hooks";
import { type RunAddress, TOKEN_KEY } from "../protocol.ts";

const TIMEOUT_MS = 15_000;
const RETRYING = "The connection is lost, so this may be out of date. Trying again…";
const REFUSED = "This run is gone, or `ralph ui` was started again. Open the address that it printed.";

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

/** Rejects with the server's own message, or with an error for which `isTimeout` is true. */
export async function request(path: string, body?: object): Promise<Response> {
  // Under the page's own policy, `no-referrer`, a browser may send a POST's Origin as null.
  const post: RequestInit = { method: "POST", body: JSON.stringify(body), referrerPolicy: "strict-origin" };
  const response = await fetch(`${path}?token=${token}`, {
    ...(body && post),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export function isTimeout(error: Error): boolean {
  return error.name === "TimeoutError";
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

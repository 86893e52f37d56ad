import { useEffect, useState } from "preact/hooks";
import { type Address, TOKEN_KEY } from "../protocol.ts";

export type Link = "open" | "retrying" | "refused";

const PATIENCE_MS = 15_000;

const token = takeToken();

/** Out of the address bar, where it would be seen, copied and bookmarked. */
function takeToken(): string {
  const url = new URL(location.href);
  const given = url.searchParams.get("token") ?? "";
  url.searchParams.delete("token");
  history.replaceState(null, "", url);
  localStorage.setItem(TOKEN_KEY, given);
  return given;
}

export function pathOf({ project, run }: Address): string {
  return `/api/runs/${encodeURIComponent(project)}/${encodeURIComponent(run)}`;
}

/** It rejects with the server's own words, or with an error that `isTimeout`. */
export async function request(path: string, body?: object): Promise<Response> {
  // Under the page's own policy, `no-referrer`, a browser may send a POST's Origin as null.
  const post: RequestInit = { method: "POST", body: JSON.stringify(body), referrerPolicy: "strict-origin" };
  const response = await fetch(`${path}?token=${token}`, {
    ...(body && post),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export function isTimeout(error: Error): boolean {
  return error.name === "TimeoutError";
}

/**
 * The latest of each field. The browser connects again by itself, and is then sent them all. A hidden tab lets go of
 * its connection, since a browser has only six for all of a server's tabs.
 */
export function useFeed<Fields>(path: string, names: (keyof Fields & string)[]): [Partial<Fields>, Link] {
  const [fields, setFields] = useState<Partial<Fields>>({});
  const [link, setLink] = useState<Link>("open");
  const isVisible = useVisible();
  useEffect(() => {
    if (!isVisible) return;
    const source = new EventSource(`${path}?token=${token}`);
    source.onopen = () => setLink("open");
    source.onerror = () => setLink(source.readyState === EventSource.CLOSED ? "refused" : "retrying");
    for (const name of names)
      source.addEventListener(name, ({ data }) => setFields((old) => ({ ...old, [name]: JSON.parse(data) })));
    return () => source.close();
  }, [path, isVisible]);
  return [fields, link];
}

function useVisible(): boolean {
  const [isVisible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const note = (): void => setVisible(!document.hidden);
    note();
    document.addEventListener("visibilitychange", note);
    return () => document.removeEventListener("visibilitychange", note);
  }, []);
  return isVisible;
}

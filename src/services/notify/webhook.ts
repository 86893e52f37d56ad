import { unescape as decode } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import { HttpClient } from "../../system/http/client.ts";
import { retryAfter } from "../../system/http/http.ts";
import type { Deadline } from "./notifier.ts";
import type { Payload } from "./payloads.ts";

const TOO_MANY_REQUESTS = 429;
const RETRIES = 3;
const FIRST_BACK_OFF_MS = 1000;
/** The waits of one notification add up to no more than this, since the exit may be waiting for it. */
const MOST_WAITING_MS = 60_000;

/** Posts a payload, and retries while the server is rate limited. Resolves to the cause of a failure, or to null. */
export async function post(
  address: string,
  { query = {}, contentType, body }: Payload,
  { env, deadline }: { env: NodeJS.ProcessEnv; deadline: Deadline },
): Promise<string | null> {
  const url = new URL(address);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const headers = { "content-type": contentType, ...basicAuthentication(url) };
  const { signal } = deadline;
  const client = new HttpClient(env);
  // Loading this module may have used up much of the time.
  deadline.restartIn(0);
  for (let tries = 0, waitedMs = 0; ; tries++) {
    const request = { method: "POST", headers, body, signal, statusOnly: true } as const;
    const answer = await client.send(url, request).finally(() => client.close());
    if (typeof answer === "string") return signal.aborted ? "it did not answer in time" : `it failed with ${answer}`;
    const { status } = answer;
    if (status < 300) return null;
    const waitMs = retryAfter(answer.headers) ?? FIRST_BACK_OFF_MS * 2 ** tries;
    waitedMs += waitMs;
    if (status !== TOO_MANY_REQUESTS || tries === RETRIES || waitedMs > MOST_WAITING_MS)
      return `it answered ${status}${status < 400 ? ", a redirect, which is not followed" : ""}`;
    deadline.restartIn(waitMs);
    await sleep(waitMs, null, { signal });
  }
}

function basicAuthentication({ username, password }: URL): { authorization?: string } {
  if (!username && !password) return {};
  return { authorization: `Basic ${Buffer.from(`${decode(username)}:${decode(password)}`).toString("base64")}` };
}

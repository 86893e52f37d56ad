import { setTimeout as sleep } from "node:timers/promises";
import type * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { duration, oneLine } from "../core/text.ts";

/** How long the caller will wait for a service. */
export interface Patience {
  /** Ends every wait between tries. */
  stop: AbortSignal;
  /** Ends the request in flight. */
  cutoff: AbortSignal;
  /** No later chance will come, so even a service that is known to be down gets every try. */
  lastChance: boolean;
  say(text: string): void;
}

export interface Service {
  name: string;
  /** No request goes to another origin. */
  url: string;
  token: string;
  headers: Record<string, string>;
  /** For an answer that reports a rate limit, the milliseconds to wait. */
  limitIn(answer: Answer): number | null;
}

export interface Call {
  method?: string;
  headers?: Record<string, string>;
  body?: unknown;
  /** For a call that must not take effect twice: whether a try that got no answer did. */
  arrived?(): Promise<boolean>;
}

export interface Answer {
  status: number;
  headers: Headers;
  /** Null when it is not JSON. */
  body: unknown;
}

/** The service is down, or at its rate limit. Any other call would fail as well. */
export class Outage extends UsageError {
  constructor(cause: string) {
    super(cause, "Try again later.");
  }
}

/** The status of a call that `arrived` on an earlier try. */
export const ALREADY_DONE = 208;

const RETRIES = 3;
const FIRST_BACK_OFF_MS = 1000;
const LONGEST_WAIT_MS = 90_000;
const TIMEOUT_MS = 20_000;
const MOST_REDIRECTS = 3;

export function patienceUntil(stop = new AbortController().signal, say: Patience["say"] = () => {}): Patience {
  return { stop, cutoff: stop, lastChance: false, say };
}

/** The milliseconds that a `Retry-After` header asks for. */
export function retryAfter(headers: Headers): number | null {
  const seconds = Number(headers.get("retry-after"));
  return seconds > 0 ? seconds * 1000 : null;
}

/** A limit resets by the server's clock, which may differ from this machine's. */
export function serverTime(headers: Headers): number {
  return Date.parse(headers.get("date") ?? "") || Date.now();
}

/** JSON over HTTP with one service, a request at a time, through its rate limits and passing faults. */
export class Http {
  readonly #service: Service;
  readonly #patience: Patience;
  #down = false;
  #limitEndsAt = 0;

  constructor(service: Service, patience: Patience) {
    this.#service = service;
    this.#patience = patience;
  }

  async request(url: string, call: Call = {}): Promise<Answer> {
    const { name } = this.#service;
    const retries = this.#down && !this.#patience.lastChance ? 0 : RETRIES;
    for (let tries = 0; ; tries++) {
      await this.#awaitLimit();
      if (tries > 0 && (await call.arrived?.())) return { status: ALREADY_DONE, headers: new Headers(), body: null };
      const answer = await this.#follow(url, call);
      const limit = typeof answer === "string" ? null : this.#service.limitIn(answer);
      if (limit !== null) this.#limitEndsAt = Date.now() + Math.max(limit, FIRST_BACK_OFF_MS * 2 ** tries);
      else if (typeof answer !== "string" && answer.status < 500) {
        this.#down = false;
        return answer;
      }
      if (tries === retries) {
        this.#down = true;
        if (limit !== null) throw new Outage(`${name}'s rate limit is reached.`);
        throw new Outage(`${name} does not answer (${typeof answer === "string" ? answer : `HTTP ${answer.status}`}).`);
      }
      if (limit === null) await this.#wait(FIRST_BACK_OFF_MS * 2 ** tries);
    }
  }

  /** An answer of another shape, such as a proxy's login page, must not pass for an empty list. */
  read<T>(shape: z.ZodType<T>, body: unknown): T {
    const result = shape.safeParse(body);
    if (result.success) return result.data;
    const { name, url } = this.#service;
    throw new UsageError(`${url} does not answer as ${name}'s API does.`, "Check the address, and any proxy.");
  }

  /** A server's own words, fit to print. */
  quote(text: string): string {
    return oneLine(text.replaceAll(this.#service.token, "[token]"), 300);
  }

  async #awaitLimit(): Promise<void> {
    const ms = this.#limitEndsAt - Date.now();
    if (ms <= 0) return;
    const cause = `${this.#service.name}'s rate limit is reached, and resets in ${duration(ms)}.`;
    if (ms > LONGEST_WAIT_MS) throw new Outage(cause);
    this.#patience.say(`${cause} Ralph waits for it.`);
    await this.#wait(ms);
  }

  async #wait(ms: number): Promise<void> {
    await sleep(ms, null, { signal: this.#patience.stop }).catch(() => {
      throw new Outage(`The run stopped before ${this.#service.name} answered.`);
    });
  }

  /** Redirects are followed here, since `fetch` would turn a moved POST into a GET, and would leave the origin. */
  async #follow(url: string, call: Call): Promise<Answer | string> {
    const { name, url: home } = this.#service;
    for (let next = url, hops = 0; hops <= MOST_REDIRECTS; hops++) {
      if (URL.parse(next)?.origin !== new URL(home).origin) {
        throw new UsageError(
          `${home} points on to ${this.quote(URL.parse(next)?.origin ?? next)}, and the token is not for there.`,
          `Name the address at which ${name}'s API is served.`,
        );
      }
      const answer = await this.#send(next, call);
      if (typeof answer === "string" || ![301, 302, 307, 308].includes(answer.status)) return answer;
      next = URL.parse(answer.headers.get("location") ?? "", next)?.href ?? "";
    }
    return "too many redirects";
  }

  /** Resolves to the cause, when there is no answer. */
  async #send(url: string, { method, headers, body }: Call): Promise<Answer | string> {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
    try {
      const response = await fetch(url, {
        method,
        headers: {
          "user-agent": "afk-ralph",
          "content-type": "application/json",
          ...this.#service.headers,
          ...headers,
        },
        body: JSON.stringify(body),
        redirect: "manual",
        signal: AbortSignal.any([this.#patience.cutoff, timeout.signal]),
      });
      return { status: response.status, headers: response.headers, body: parseJson(await response.text()) };
    } catch (error) {
      const cause = (error as Error).cause as NodeJS.ErrnoException | undefined;
      return cause?.code ?? (cause ? this.quote(cause.message) : "it took too long");
    } finally {
      clearTimeout(timer);
    }
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

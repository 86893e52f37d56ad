import type { Failure } from "../core/events.ts";
import { oneLine } from "../core/text.ts";
import type { Exit } from "../system/process/program.ts";
import { readResetTime, readWait } from "./reset-time.ts";

/** A fault comes from an error event, or from the stderr of a program that gave none, never from the model's text. */
export interface Fault {
  message: string;
  /** An error that did not come over HTTP gets the status that means the same. */
  status?: number | undefined;
  resetsAt?: number | null;
  /** A fix is given when the adapter knows that no new call can help. */
  fix?: string;
}

export interface Progress {
  /** An agent has started once it has printed an event, and has answered once a request has succeeded. */
  started: boolean;
  answered: boolean;
}

export interface Advice {
  product: string;
  logIn: string;
}

/** Ralph waits this long at a usage limit that names no time for its reset. */
export const DEFAULT_RESET_MS = 900_000;
/** A wait this short is a rate limit, which back-off outlasts. */
const SHORT_WAIT_MS = 30_000;

const LOGGED_OUT =
  /not logged in|(?:invalid|incorrect|missing|no) (?:x-)?api.key|api key (?:is )?(?:not valid|expired|missing)|invalid authentication|token (?:has )?(?:expired|revoked)|(?:log|sign) in again|\/login|run .\w+ login\b/i;
const OUT_OF_MONEY =
  /spend(?:ing)? (?:limit|cap)|no payment method|usage limit is set to \$0\b|out of (?:extra )?(?:usage|credits)|credit balance|specified .*usage limits|plan and billing|insufficient.(?:credit|balance|quota|funds)/i;
const NOT_IN_PLAN =
  /with your \w+ plan, upgrade|(?:seat type|plan) does(?: not|n.t) include|disabled (?:for your org|by your admin)|organization has (?:been )?disabled|account is not authorized/i;
const NO_CONNECTION = /could(?: not|n.t) connect|cannot reach|network timeout|connection failed|try again in a moment/i;
const QUOTA_EXHAUSTED = /(?<!not your )usage limit|daily quota|exhausted your/i;
const NO_MODEL = /model.not.found|model\b.{0,80}\b(?:does not exist|is not (?:supported|found))/i;
const TOO_LONG = /prompt is too long|context (?:window|length)|token count .* exceeds|input exceeds the maximum/i;
const BAD_START = /^error:? |cannot be used with|unknown (?:argument|option)|trusted directory/i;

const ADD_CREDIT = "add credit to the account, or raise its spend limit";
const CHANGE_PLAN = "upgrade the account's plan or ask its admin for access, or log in to another account";

const STATUS_OF_KIND = new Map([
  ["authentication_failed", 401],
  ["oauth_org_not_allowed", 401],
  ["ProviderAuthError", 401],
  ["billing_error", 402],
  ["model_not_found", 404],
  ["prompt_too_long", 413],
  ["ContextOverflowError", 413],
]);

/** Translates the names that Claude Code and OpenCode give to errors. */
export function statusOfKind(kind = ""): number | undefined {
  return STATUS_OF_KIND.get(kind);
}

/** The vendors' SDKs start an error's message with the HTTP status. */
export function leadingStatus(message: string): number | undefined {
  return Number(/^[45]\d\d\b/.exec(message)?.[0]) || undefined;
}

/** Wording changes between versions, so an unknown fault counts as transient: the run backs off, and then stops. */
export function classifyFault(fault: Fault, { started, answered }: Progress, advice: Advice, now: number): Failure {
  const { message: rawMessage, status } = fault;
  const message = oneLine(rawMessage, 500);
  const fatal = (fix: string): Failure => ({ kind: "fatal", message, fix });
  if (fault.fix) return fatal(fault.fix);
  // Some providers answer 401 or 403 for these, and a new login would not help.
  const accountFix = OUT_OF_MONEY.test(rawMessage) ? ADD_CREDIT : NOT_IN_PLAN.test(rawMessage) ? CHANGE_PLAN : null;
  if (status === 401) return fatal(accountFix ?? advice.logIn);

  const aboutLimit = status === 429 || /limit|usage|quota/i.test(rawMessage);
  const wait = aboutLimit ? readWait(rawMessage) : null;
  if (wait !== null && wait <= SHORT_WAIT_MS && !fault.resetsAt) return { kind: "passing", message };
  const statedReset = wait ? now + wait : readResetTime(rawMessage, now);
  const resetsAt = fault.resetsAt ?? (aboutLimit ? statedReset : null);
  if (resetsAt !== null) return { kind: "limit", message, resetsAt };

  if (accountFix || status === 402) return fatal(accountFix ?? ADD_CREDIT);
  if (LOGGED_OUT.test(rawMessage) || status === 403) return fatal(advice.logIn);
  if (QUOTA_EXHAUSTED.test(rawMessage)) return { kind: "limit", message, resetsAt: now + DEFAULT_RESET_MS };
  if (NO_MODEL.test(rawMessage) || status === 404) {
    return fatal("name a model that the account can use, with --model or as AGENT:MODEL");
  }
  // A new call would repeat the first request. A later request holds a conversation, which a new call drops.
  if (!answered && (TOO_LONG.test(rawMessage) || status === 413)) return fatal("shorten the prompt, or split the task");
  if (!answered && (status === 400 || status === 422)) {
    return fatal(`correct what it names, or update ${advice.product}`);
  }
  if (!started && !NO_CONNECTION.test(rawMessage) && rawMessage.split("\n").some((line) => BAD_START.test(line))) {
    return fatal(`correct the flag or setting that it names, or update ${advice.product}`);
  }
  return { kind: "passing", message };
}

/** Says whether Ralph stopped the program, in which case its work is judged like any other. */
export function wasCutOff({ stopped }: Exit): boolean {
  return stopped !== null && stopped !== "dismissed";
}

export function describeExit({ code }: Exit): string {
  return code === null ? "a signal ended it" : `it exited with ${code} and no result`;
}

import { LONGEST_BACK_OFF_MS, makesUnavailable } from "../core/call-policy.ts";
import type { Failure, OutageCause } from "../core/events.ts";
import { oneLine } from "../core/text.ts";
import type { Exit } from "../system/process/program.ts";
import { readResetTime, readWait } from "./reset-time.ts";

/** A fault comes from an error event, or from the stderr of a program that gave none, never from the model's text. */
export interface Fault {
  message: string;
  /** An error that did not come over HTTP gets the status that means the same. */
  status?: number | undefined;
  resetsAt?: number | null;
  /** The service asked for no request before this time, as with `retry-after`. */
  retryAt?: number | undefined;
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
/** A wait this short is a rate limit, even if the vendor calls it a quota. */
const SHORT_WAIT_MS = 30_000;

const LOGGED_OUT =
  /not logged in|(?:invalid|incorrect|missing|no) (?:x-)?api.key|api key (?:is )?(?:not valid|expired|missing)|invalid authentication|token (?:has )?(?:expired|revoked)|(?:log|sign) in again|\/login|run .\w+ login\b/i;
const OUT_OF_MONEY =
  /spend(?:ing)? (?:limit|cap)|no payment method|usage limit is set to \$0\b|out of (?:extra )?(?:usage|credits)|credit balance|specified .*usage limits|plan and billing|insufficient.(?:credit|balance|quota|funds)/i;
const NOT_IN_PLAN =
  /with your \w+ plan, upgrade|(?:seat type|plan) does(?: not|n.t) include|disabled (?:for your org|by your admin)|organization has (?:been )?disabled|account is not authorized/i;
const AT_LIMIT =
  /hit your (?!rate)(?:[\w-]+ ){0,2}limit|(?:usage|hour|daily|weekly|session) limit (?:has been )?(?:reached|exceeded)|reached your (?:\w+ ){0,2}usage limit|usage_limit_reached|exhausted your (?:capacity|daily quota)/i;
const QUOTA_EXHAUSTED = /(?<!not your )usage limit|daily quota|exhausted your/i;
const SERVICE_FAULT =
  /overloaded|(?:at|no|over) capacity|high demand|rate.?limit(?:ed|_error|.exceeded|.reached)|(?:exceed|hit|reach)\w* .{0,40}rate limit|limiting requests|too many requests|resource.(?:has been )?exhausted|internal server error|service (?:is )?(?:\w+ )?unavailable|bad gateway|gateway time.?out|server had an error|\b(?:error|HTTP|status(?: code)?)\W{1,3}(?:429|50[0234]|52\d)\b/i;
const NETWORK_FAULT =
  /(?:could(?: not|n.t)|cannot|unable to|failed to) connect|cannot reach|connection (?:error|failed|refused|reset|closed|timed out)|network (?:error|timeout|is unreachable)|(?:request|connect) timed out|fetch failed|error sending request|stream disconnected|socket (?:hang up|connection was closed)|no route to host|could not resolve host|\bE(?:CONNREFUSED|CONNRESET|TIMEDOUT|NOTFOUND|AI_AGAIN|NETUNREACH|HOSTUNREACH)\b/i;
/** Anthropic answers 529 when it is overloaded, and Cloudflare has the other statuses from 520. */
const OUTAGE_STATUS = /^(?:408|429|50[0234]|52\d)$/;
const NO_MODEL = /model.not.found|model\b.{0,80}\b(?:does not exist|is not (?:supported|found))/i;
const TOO_LONG = /prompt is too long|context (?:window|length)|token count .* exceeds|input exceeds the maximum/i;
const BAD_START = /^error:? |cannot be used with|unknown (?:argument|option)|trusted directory/i;

/** The output of a program that Ralph does not know is searched for these. */
const VENDORS_WORDS = [AT_LIMIT, OUT_OF_MONEY, SERVICE_FAULT, NETWORK_FAULT];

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
  const fatal = (fix: string): Failure => ({
    kind: "fatal",
    message,
    fix,
    ...(fix === ADD_CREDIT && { isOutOfCredit: true }),
  });
  if (fault.fix) return fatal(fault.fix);
  // Some providers answer 401 or 403 for these, and a new login would not help.
  const accountFix = OUT_OF_MONEY.test(rawMessage) ? ADD_CREDIT : NOT_IN_PLAN.test(rawMessage) ? CHANGE_PLAN : null;
  if (status === 401) return fatal(accountFix ?? advice.logIn);

  const aboutLimit = status === 429 || /limit|usage|quota/i.test(rawMessage);
  const wait = aboutLimit ? readWait(rawMessage) : null;
  const isUsedUp = AT_LIMIT.test(rawMessage) || QUOTA_EXHAUSTED.test(rawMessage);
  if (wait !== null && wait <= (isUsedUp ? SHORT_WAIT_MS : LONGEST_BACK_OFF_MS) && !fault.resetsAt)
    return { kind: "passing", message, outage: "service", retryAt: Math.max(now + wait, fault.retryAt ?? 0) };
  const statedReset = wait ? now + wait : readResetTime(rawMessage, now);
  const resetsAt = fault.resetsAt ?? (aboutLimit ? statedReset : null);
  if (resetsAt !== null) return { kind: "limit", message, resetsAt };

  if (accountFix || status === 402) return fatal(accountFix ?? ADD_CREDIT);
  if (LOGGED_OUT.test(rawMessage) || status === 403) return fatal(advice.logIn);
  if (isUsedUp) return { kind: "limit", message, resetsAt: fault.retryAt ?? now + DEFAULT_RESET_MS };
  if (NO_MODEL.test(rawMessage) || status === 404) {
    return fatal("name a model that the account can use, with --model or as AGENT:MODEL");
  }
  // A new call would repeat the first request. A later request holds a conversation, which a new call drops.
  if (!answered && (TOO_LONG.test(rawMessage) || status === 413)) return fatal("shorten the prompt, or split the task");
  if (!answered && (status === 400 || status === 422)) {
    return fatal(`correct what it names, or update ${advice.product}`);
  }
  const outage = outageIn(fault);
  if (outage) {
    const statedWait = readWait(rawMessage);
    const retryAt = fault.retryAt ?? (statedWait && now + statedWait);
    return { kind: "passing", message, outage, ...(retryAt && { retryAt }) };
  }
  if (!started && rawMessage.split("\n").some((line) => BAD_START.test(line))) {
    return fatal(`correct the flag or setting that it names, or update ${advice.product}`);
  }
  return { kind: "passing", message };
}

function outageIn({ message, status }: Fault): OutageCause | null {
  if (OUTAGE_STATUS.test(String(status)) || SERVICE_FAULT.test(message)) return "service";
  return NETWORK_FAULT.test(message) ? "network" : /try again in a moment/i.test(message) ? "service" : null;
}

/**
 * Finds a vendor's words for a limit, an outage or a lack of credit in the last lines of a failed call, whose program
 * Ralph does not know. A limit comes before the rest, since a CLI may have retried at one before it said so.
 */
export function vendorsFailure(lines: string[], now: number): Failure | null {
  const found = VENDORS_WORDS.map((words) => lines.findLastIndex((line) => words.test(line))).find((at) => at >= 0);
  if (found === undefined) return null;
  // The time of the reset may be on the next line.
  const fault = { message: lines.slice(found, found + 2).join("\n") };
  const failure = classifyFault(fault, { started: true, answered: true }, { product: "", logIn: "" }, now);
  return makesUnavailable(failure) ? failure : null;
}

/**
 * Returns the failure of a call that Ralph has cut off, given the fault that its CLI was retrying. A timeout during an
 * outage says nothing of the task, so it must use up no attempt.
 */
export function failureAtCutoff({ stopped }: Exit, retried: Failure | null): Failure | null {
  return stopped !== "cancel" && retried && makesUnavailable(retried) ? retried : null;
}

/** Says whether Ralph stopped the program, in which case its work is judged like any other. */
export function wasCutOff({ stopped }: Exit): boolean {
  return stopped !== null && stopped !== "dismissed";
}

export function describeExit({ code }: Exit): string {
  return code === null ? "a signal ended it" : `it exited with ${code} and no result`;
}

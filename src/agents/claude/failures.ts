import type { Failure } from "../../core/events.ts";
import { oneLine } from "../../core/text.ts";
import type { Exit } from "../../process/supervisor.ts";
import { readResetTime } from "../reset-time.ts";
import type { ResultEvent } from "./events.ts";

/** What a finished call left to go by. */
export interface Trace {
  result: ResultEvent | null;
  exit: Exit;
  stderr: string;
  /** There was at least one event. */
  started: boolean;
  /** At least one request succeeded. */
  answered: boolean;
  /** The kind of error that the last request met. */
  error: string;
  resetsAt: number | null;
}

const LOG_IN = "log in with `claude auth login`, or set a valid ANTHROPIC_API_KEY";
const ADD_CREDIT = "add credit to the account, or raise its spend limit";
const NAME_A_MODEL = "name a model that the account can use, with --model";
const LOGGED_OUT = /not logged in|invalid api key|oauth token (?:has )?(?:expired|revoked)|\/login/i;
const OUT_OF_MONEY = /spend limit|out of (?:extra )?usage|credit balance|specified .*usage limits/i;
/** The call was cut short by a bound of its own, and its work is judged like any other. */
const CUT_SHORT = ["error_max_budget_usd", "error_max_turns"];

/** The result's text is the agent's own last message. The CLI also sets `is_error` on a turn that was denied a tool. */
export function isCompleted(result: ResultEvent, error: string): boolean {
  return !result.is_error || (result.terminal_reason === "completed" && !error && !result.api_error_status);
}

/** An API failure comes as `subtype: "success"` with `is_error`, so only the text of such a result is ever read. */
export function classify(trace: Trace, now: number): Failure | null {
  const { result, exit, stderr, started, answered, error, resetsAt } = trace;
  if (result && (isCompleted(result, error) || CUT_SHORT.includes(result.subtype))) return null;
  if (exit.stopped && exit.stopped !== "dismissed") return null;

  const message = oneLine(describe(trace), 500);
  const fatal = (fix: string): Failure => ({ kind: "fatal", message, fix });
  const status = result?.api_error_status ?? 0;
  if (/^(?:authentication_failed|oauth_org_not_allowed)$/.test(error) || status === 401) return fatal(LOG_IN);

  const reset = resetsAt ?? (/limit|usage/i.test(message) ? readResetTime(message, now) : null);
  if (reset !== null) return { kind: "limit", message, resetsAt: reset };
  if (LOGGED_OUT.test(message) || status === 403) return fatal(LOG_IN);
  if (error === "billing_error" || OUT_OF_MONEY.test(message)) return fatal(ADD_CREDIT);
  if (error === "model_not_found" || status === 404) return fatal(NAME_A_MODEL);
  // A new call would send the same first request. A later one holds a conversation, which a new call is rid of.
  if (!answered && (result?.terminal_reason === "prompt_too_long" || status === 413)) {
    return fatal("shorten the prompt, or split the task");
  }
  if (!answered && (status === 400 || status === 422)) return fatal("correct what it names, or update Claude Code");
  if (!started && /^error: |cannot be used with/im.test(stderr)) {
    return fatal("correct the flag that it names, or update Claude Code");
  }
  return { kind: "passing", message };
}

function describe({ result, exit, stderr, error }: Trace): string {
  if (result?.result) return result.result;
  if (error === "authentication_failed") return "the API rejected its login (401)";
  if (result?.terminal_reason.startsWith("aborted")) return "something interrupted it";
  const ended = exit.code === null ? "a signal ended it" : `it exited with ${exit.code} and no result`;
  return stderr || error || result?.errors.join("; ") || ended;
}

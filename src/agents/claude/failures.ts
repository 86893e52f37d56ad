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
  /** The kind of error that the last request met. */
  error: string;
  resetsAt: number | null;
}

const LOG_IN = "log in with `claude auth login`, or set a valid ANTHROPIC_API_KEY";
const ADD_CREDIT = "add credit to the account, or raise its spend limit";
const NAME_A_MODEL = "name a model that the account can use, with --model";
/** The call was cut short by a bound of its own, and its work is judged like any other. */
const CUT_SHORT = ["error_max_budget_usd", "error_max_turns"];

/** An API failure comes as `subtype: "success"` with `is_error`, so only the text of such a result is ever read. */
export function classify({ result, exit, stderr, started, error, resetsAt }: Trace, now: number): Failure | null {
  if (result && (!result.is_error || CUT_SHORT.includes(result.subtype))) return null;
  if (exit.stopped && exit.stopped !== "dismissed") return null;

  const ended = exit.code === null ? "a signal ended it" : `it exited with ${exit.code} and no result`;
  const message = oneLine(result?.result || stderr || error || result?.errors.join("; ") || ended, 500);
  const fatal = (fix: string): Failure => ({ kind: "fatal", message, fix });
  const status = result?.api_error_status;

  if (error === "authentication_failed" && !result?.result) {
    return { kind: "fatal", message: "the API rejected its login (401)", fix: LOG_IN };
  }
  const loggedOut = /not logged in|invalid api key|oauth token (?:has )?(?:expired|revoked)|\/login/i.test(message);
  if (/^(?:authentication_failed|oauth_org_not_allowed)$/.test(error) || status === 401) return fatal(LOG_IN);

  const reset = resetsAt ?? (/limit|usage/i.test(message) ? readResetTime(message, now) : null);
  if (reset !== null) return { kind: "limit", message, resetsAt: reset };
  if (loggedOut || status === 403) return fatal(LOG_IN);
  if (error === "billing_error" || /spend limit|out of (?:extra )?usage|credit balance/i.test(message)) {
    return fatal(ADD_CREDIT);
  }
  if (error === "model_not_found" || status === 404) return fatal(NAME_A_MODEL);
  if (result?.terminal_reason === "prompt_too_long") return fatal("shorten the prompt, or split the task");
  if (!started && /^error: |cannot be used with/im.test(stderr)) {
    return fatal("correct the flag that it names, or update Claude Code");
  }
  return { kind: "passing", message };
}

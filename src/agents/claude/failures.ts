import type { Failure } from "../../core/events.ts";
import type { Exit } from "../../system/process/program.ts";
import { classifyFault, describeExit, type Remedies, statusOfKind, wasCutOff } from "../failures.ts";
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

export const REMEDIES: Remedies = {
  product: "Claude Code",
  logIn: "log in with `claude auth login`, or set a valid ANTHROPIC_API_KEY",
};
/** The call was cut short by a bound of its own, and its work is judged like any other. */
const CUT_SHORT = ["error_max_budget_usd", "error_max_turns"];

/** The result's text is the agent's own last message. The CLI also sets `is_error` on a turn that was denied a tool. */
export function isCompleted(result: ResultEvent, error: string): boolean {
  return !result.is_error || (result.terminal_reason === "completed" && !error && !result.api_error_status);
}

/** An API failure comes as `subtype: "success"` with `is_error`, so only the text of such a result is ever read. */
export function classify(trace: Trace, now: number): Failure | null {
  const { result, exit, started, answered, error, resetsAt } = trace;
  if (result && (isCompleted(result, error) || CUT_SHORT.includes(result.subtype))) return null;
  if (wasCutOff(exit)) return null;
  const status = statusOfKind(error) ?? statusOfKind(result?.terminal_reason) ?? result?.api_error_status;
  return classifyFault({ message: describe(trace), status, resetsAt }, { started, answered }, REMEDIES, now);
}

function describe({ result, exit, stderr, error }: Trace): string {
  if (result?.result) return result.result;
  if (error === "authentication_failed") return "the API rejected its login (401)";
  if (result?.terminal_reason.startsWith("aborted")) return "something interrupted it";
  return stderr || error || result?.errors.join("; ") || describeExit(exit);
}

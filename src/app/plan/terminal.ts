import { confirm, isCancel, text } from "@clack/prompts";
import { endings } from "../../core/endings.ts";
import { inert } from "../../core/text.ts";
import type { Person } from "./questions.ts";

const CTRL_D = "\x04";

/** While a question is open, Ctrl+C arrives as a key and not as a signal, so this aborts `cancel` itself. */
export function personAtTerminal(cancel: AbortController): Person {
  const { signal } = cancel;
  const stop = (): void => cancel.abort(endings.cancelled("the user"));
  // Ctrl+D closes the prompt's input, and would leave its promise unsettled.
  const onKey = (key?: string): void => void (key === CTRL_D && stop());

  async function ask<T>(prompt: Promise<T | symbol>): Promise<T | null> {
    process.stdin.on("keypress", onKey);
    const value = await prompt.finally(() => process.stdin.off("keypress", onKey));
    if (isCancel(value)) stop();
    return signal.aborted ? null : (value as T);
  }

  return {
    answer: (question) => ask<string>(text({ message: inert(question), defaultValue: "", signal })),
    agrees: (question) => ask<boolean>(confirm({ message: inert(question), initialValue: false, signal })),
  };
}

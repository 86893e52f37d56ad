import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { log, select, settings, text } from "@clack/prompts";
import { describeNeed, type Need, needKey, needsOf, replyCommand } from "../../core/needs.ts";
import { inert } from "../../core/text.ts";
import { approveNeed } from "../../store/approvals.ts";
import { type AskResult, answer, checkedText, reject, type SteeredRun } from "../../store/steer.ts";
import { Git } from "../../system/git/git.ts";
import { isEdit } from "../../ui/screen/editor.ts";
import { type Input, readKeys } from "../../ui/screen/keyboard.ts";

/** Keys that were typed before a prompt appeared are not a reply to it, so Ralph discards input for this long. */
const TYPED_AHEAD_MS = 200;

/** A reply is a function that posts it, or `later` if the person has put it off. */
type Reply = (() => void) | "later";
/** Shows one prompt, with the keyboard and a signal of its own. */
type ShowPrompt = (
  prompt: (io: { input: PassThrough; signal: AbortSignal }) => Promise<string | symbol>,
) => Promise<string>;

class Withdrawn extends Error {}

/**
 * Asks the person at the terminal about the run's needs, until one is settled. `signal` withdraws the question.
 * Ctrl+C is SIGINT here too, so the run stops and withdraws it.
 */
export async function ask(run: SteeredRun, signal: AbortSignal): Promise<AskResult> {
  // Only `signal` may close a prompt, and clack would close one for the typed word "escape" as well as for the key.
  settings.aliases.delete("escape");
  let input: PassThrough | undefined;
  const stopReading = readKeys((typed) => input && forwardKey(typed, input));
  // Clack closes a prompt when its signal aborts, even one that was closed long ago.
  const show: ShowPrompt = async (prompt) => {
    const own = new AbortController();
    const withdraw = (): void => own.abort();
    if (signal.aborted) throw new Withdrawn();
    signal.addEventListener("abort", withdraw);
    input = new PassThrough();
    const value = await prompt({ input, signal: own.signal });
    input = undefined;
    signal.removeEventListener("abort", withdraw);
    if (typeof value === "symbol") throw new Withdrawn();
    return value;
  };
  try {
    await sleep(TYPED_AHEAD_MS);
    return await askInTurn(run, show);
  } catch (error) {
    if (error instanceof Withdrawn) return "replied";
    throw error;
  } finally {
    stopReading();
  }
}

/** Filters the keys, since clack would end its input at Ctrl+D, and redraw for each character of a paste. */
function forwardKey(typed: Input, prompt: PassThrough): void {
  if ("pasted" in typed) prompt.emit("keypress", typed.pasted, {});
  else if (typed.key.name === "enter") prompt.write("\r");
  else if (isEdit(typed) || /^(?:up|down|return)$/.test(typed.key.name ?? "")) prompt.write(typed.key.sequence);
}

async function askInTurn(run: SteeredRun, show: ShowPrompt): Promise<AskResult> {
  const needs = needsOf(run.state);
  for (const [at, need] of needs.entries()) {
    log.warn(inert(describeNeed(need)));
    if (need.kind === "approval") log.message(inert(await describeHeldWork(run)));
    log.message(inert(`From another terminal: ${replyCommand(need, needs)}`));
    const later = at === needs.length - 1 ? "ends the run; `ralph resume` goes on" : "goes on to the next";
    const reply = await (need.kind === "question" ? askQuestion : askApproval)(run, need, show, later);
    if (reply === "later") continue;
    // Another terminal may have been a moment quicker.
    if (needsOf(run.state).some((each) => needKey(each) === needKey(need))) reply();
    return "replied";
  }
  return needs.length > 0 ? "later" : "replied";
}

async function askQuestion(run: SteeredRun, need: Need, show: ShowPrompt, later: string): Promise<Reply> {
  const placeholder = `Enter alone leaves it for later, and ${later}`;
  const validate = (typed = ""): Error | undefined => (typed.trim() ? textError(typed) : undefined);
  const reply = await show((io) => text({ message: "Your answer", placeholder, validate, ...io }));
  return reply.trim() ? () => answer(run, reply, targetOf(need)) : "later";
}

async function askApproval(run: SteeredRun, need: Need, show: ShowPrompt, later: string): Promise<Reply> {
  const isWork = need.kind === "approval";
  const options = [
    { value: "approve", label: "Approve" },
    ...(isWork ? [{ value: "reject", label: "Reject", hint: "undoes it, and tells the agent why" }] : []),
    { value: "later", label: "Later", hint: later },
  ];
  const choice = await show((io) =>
    select({ message: isWork ? "Keep this work?" : "Start this task?", options, ...io }),
  );
  if (choice === "later") return "later";
  if (choice === "approve") return () => approveNeed(run, targetOf(need));
  const reason = await show((io) => text({ message: "What is wrong with it?", validate: textError, ...io }));
  return () => reject(run, reason, targetOf(need));
}

async function describeHeldWork({ state: { held, input } }: SteeredRun): Promise<string> {
  const stat = ["-c", "core.quotePath=false", "diff-tree", "-r", "--stat=72,50,15"];
  const changes =
    held && (await new Git(input.root, process.env).ask([...stat, held.before.files.tree, held.after.tree]));
  return changes || "No file changed.";
}

function targetOf(need: Need): { task: string } | { iteration: number } {
  return need.kind === "gate" ? { task: need.task.id } : { iteration: need.iteration };
}

function textError(typed = ""): Error | undefined {
  try {
    checkedText(typed);
    return undefined;
  } catch (error) {
    return error as Error;
  }
}

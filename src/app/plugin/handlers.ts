// These handlers answer the hooks that fire while a session has a loop. To Claude Code, a whole loop is one turn.
import { dirname, join, resolve } from "node:path";
import { budgetReached } from "../../core/call-policy.ts";
import { endings } from "../../core/endings.ts";
import type { Ending, Failure } from "../../core/events.ts";
import { addUsage } from "../../core/spend.ts";
import { describeStatus } from "../../ui/text/status.ts";
import { driveToPrompt } from "./driver.ts";
import { headroomFor } from "./headroom.ts";
import type { Hook, LoopRecord } from "./hook.ts";
import { type Answer, answers } from "./protocol.ts";
import {
  finalStatus,
  interruptRun,
  isWaiting,
  leaveInterrupted,
  recordTurn,
  runOf,
  withWaitingRun,
} from "./session-run.ts";
import { readFinishedTurn, readTranscript, type TranscriptPart } from "./transcript.ts";

const UNMETERED = "Claude Code's transcript shows no usage, so --max-cost and --max-tokens cannot be held.";
const ESCAPE = "Esc in Claude Code";
const STILL_RUNNING =
  "A command that Claude started in the background was still running during the checks. Ralph cannot end it, and it may have changed files since.";
/** These background tasks end by themselves, and then wake Claude. A shell is not among them, as it may be a server. */
const AGENT_TASKS = ["subagent", "workflow"];

/** Claude has ended its turn. This judges the iteration, and then gives Claude the next prompt or lets it stop. */
export async function onStop(hook: Hook, loop: LoopRecord): Promise<Answer> {
  const { event, loopStore, output, host } = hook;
  if (!isLoopsTurn(hook, loop)) return afterEscape(hook, loop);
  const part = await readFinishedTurn(event.transcript_path, loop.offsets);
  const cancel = queuedCancel(part);
  const delegated = event.background_tasks.some(
    ({ type, status }) => status === "running" && AGENT_TASKS.includes(type),
  );
  if (delegated && !cancel && isWaiting(hook, runOf(hook, loop))) {
    loopStore.write({ ...loop, promptId: null, blocks: 0 });
    return answers.say(["The iteration goes on until Claude's subagents have finished."]);
  }

  const blocks = (loopStore.usedTool ? 0 : loop.blocks) + 1;
  const prompt = await withWaitingRun(hook, loop, (run) => {
    recordTurn(run, part, { message: event.last_assistant_message, failure: null, denied: [] });
    if (cancel) host.cancel.abort(cancel);
    if (event.background_tasks.some(({ type, status }) => status === "running" && !AGENT_TASKS.includes(type))) {
      run.record({ type: "notice", text: STILL_RUNNING, lasting: true });
    }
    if (part.usage.tokens === 0) {
      const { maxCostUsd, maxTokens } = run.state.settings;
      if (maxCostUsd || maxTokens) host.cancel.abort(endings.machineError(UNMETERED));
      else run.record({ type: "notice", text: UNMETERED, lasting: true });
    }
    return driveToPrompt(hook, run, { offsets: part.end, blocks });
  });
  return prompt === null ? answers.say(finalStatus(hook, loop)) : answers.prompt(event, prompt, output);
}

/** A request has failed for good. Claude Code ignores this hook's answer, so the next prompt reports the ending. */
export async function onStopFailure(hook: Hook, loop: LoopRecord): Promise<Answer> {
  const { transcript_path, last_assistant_message, error } = hook.event;
  const part = await readTranscript(transcript_path, loop.offsets);
  const failure: Failure = { kind: "fatal", message: last_assistant_message || error, fix: "wait, or mend that" };
  await withWaitingRun(hook, loop, (run) => {
    recordTurn(run, part, { message: "", failure, denied: [] });
    return driveToPrompt(hook, run, loop);
  });
  return answers.nothing();
}

/**
 * Esc, Ctrl+C or a refused permission has ended Claude's turn. Claude Code ignores this hook's answer, so the next
 * prompt reports the ending. If the loop is waiting for subagents, the interrupted turn was the user's own.
 */
export async function onInterrupt(hook: Hook, loop: LoopRecord): Promise<Answer> {
  if (loop.promptId !== null) await interruptRun(hook, loop, endings.cancelled(ESCAPE));
  return answers.nothing();
}

/**
 * An iteration can last for hours, so each tool call checks for a cancellation and for the budget. The plugin skips this
 * handler while there is headroom, so that record must cover every reason for an answer here.
 */
export async function onToolUse(hook: Hook, loop: LoopRecord): Promise<Answer> {
  const { event, loopStore } = hook;
  if (!isLoopsTurn(hook, loop) && !event.agent_id) return answers.nothing();
  const run = runOf(hook, loop);
  // The loop's record stays, because more tool calls may be on their way, even from a subagent.
  if (!isWaiting(hook, run)) return answers.halt(describeStatus(run, Date.now()));

  const part = await readTranscript(event.transcript_path, loop.offsets);
  const spend = addUsage(run.state.spend, part.usage);
  const ending = queuedCancel(part) ?? budgetReached({ ...run.state, spend }, Date.now());
  if (ending) {
    await interruptRun(hook, loop, ending);
    return answers.halt(hook.output);
  }
  const headroom = await headroomFor(run, event.transcript_path, part);
  // A subagent's tool call must not reset the count of blocked stops.
  if (!event.agent_id || loopStore.usedTool || loop.blocks === 0) loopStore.noteTool(headroom);
  // A prompt points to files here, which are outside the project, and nobody may be there to permit reading them.
  const isForAgent = dirname(resolve(event.tool_input.file_path)) === join(run.folder, "for-agent");
  return event.tool_name === "Read" && isForAgent ? answers.allowTool() : answers.nothing();
}

/** Handles a prompt of the user's. One that is typed while Claude works joins the loop's turn, and so steers it. */
export async function onPrompt(hook: Hook, loop: LoopRecord): Promise<Answer> {
  const { prompt, prompt_id } = hook.event;
  if (!isLoopsTurn(hook, loop)) return afterEscape(hook, loop);
  if (loop.promptId !== null) return answers.nothing();
  if (prompt.startsWith("<task-notification>")) hook.loopStore.write({ ...loop, promptId: prompt_id });
  else if (!isWaiting(hook, runOf(hook, loop))) return answers.say(finalStatus(hook, loop));
  return answers.nothing();
}

/** This hook fires on exit and on /clear, and gets too little time to close the iteration. */
export async function onSessionEnd(hook: Hook, loop: LoopRecord): Promise<Answer> {
  await leaveInterrupted(hook, loop);
  return answers.nothing();
}

function isLoopsTurn({ event }: Hook, { promptId }: LoopRecord): boolean {
  return promptId === null || promptId === event.prompt_id;
}

/** Ends the run when a new turn begins and the loop's turn had no Stop, unless an Interrupt hook has done so. */
async function afterEscape(hook: Hook, loop: LoopRecord): Promise<Answer> {
  await interruptRun(hook, loop, endings.cancelled(ESCAPE), true);
  return answers.say(finalStatus(hook, loop));
}

/** Finds a `/cancel-ralph` in Claude Code's queue, where it would otherwise wait until the whole loop was over. */
function queuedCancel({ queued }: TranscriptPart): Ending | null {
  return queued.some((text) => /^\/(?:ralph-loop:)?cancel-ralph\s*$/.test(text))
    ? endings.cancelled("/cancel-ralph")
    : null;
}

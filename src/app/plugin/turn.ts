// The hooks that fire while a session has a loop. To Claude Code, a whole loop is one turn.
import { dirname, join, resolve } from "node:path";
import { budgetReached } from "../../core/call-policy.ts";
import { endings } from "../../core/endings.ts";
import type { Ending, Failure } from "../../core/events.ts";
import { addUsage } from "../../core/spend.ts";
import { describeStatus } from "../../ui/status.ts";
import { driveToPrompt } from "./drive.ts";
import type { Hook } from "./hook.ts";
import { type Answer, answers } from "./protocol.ts";
import { recordTurn } from "./reply.ts";
import { breakOff, isWaiting, lastWords, letGo, runOf, takeUp } from "./session-run.ts";
import type { Ticket } from "./ticket.ts";
import { readStretch, readWholeStretch, type Stretch } from "./transcript.ts";

const UNMETERED = "Claude Code's transcript shows no usage, so --max-cost and --max-tokens cannot be held.";
const ESCAPE = "Esc in Claude Code";
const STILL_RUNNING =
  "A command that Claude started in the background was still running during the checks. Ralph cannot end it, and it may have changed files since.";
/** The background tasks that end by themselves, and wake Claude then. A shell may be a server. */
const AGENT_TASKS = ["subagent", "workflow"];

/** Claude has ended its turn: judges the iteration, and gives it the next or lets it stop. */
export async function onStop(hook: Hook, ticket: Ticket): Promise<Answer> {
  const { event, tickets, story, host } = hook;
  if (!isLoopsTurn(hook, ticket)) return afterEscape(hook, ticket);
  const stretch = await readWholeStretch(event.transcript_path, ticket.offsets);
  const cancel = queuedCancel(stretch);
  const delegated = event.background_tasks.some(
    ({ type, status }) => status === "running" && AGENT_TASKS.includes(type),
  );
  if (delegated && !cancel && isWaiting(hook, runOf(hook, ticket))) {
    tickets.write({ ...ticket, promptId: null, blocks: 0 });
    return answers.say(["The iteration goes on until Claude's subagents have finished."]);
  }

  const blocks = (tickets.usedTool ? 0 : ticket.blocks) + 1;
  const prompt = await takeUp(hook, ticket, (run) => {
    recordTurn(run, stretch, { message: event.last_assistant_message, failure: null, denied: [] });
    if (cancel) host.cancel.abort(cancel);
    if (event.background_tasks.some(({ type, status }) => status === "running" && !AGENT_TASKS.includes(type))) {
      run.record({ type: "notice", text: STILL_RUNNING, lasting: true });
    }
    if (stretch.usage.tokens === 0) {
      const { maxCostUsd, maxTokens } = run.state.settings;
      if (maxCostUsd || maxTokens) host.cancel.abort(endings.machineError(UNMETERED));
      else run.record({ type: "notice", text: UNMETERED, lasting: true });
    }
    return driveToPrompt(hook, run, { offsets: stretch.end, blocks });
  });
  return prompt === null ? answers.say(lastWords(hook, ticket)) : answers.prompt(event, prompt, story);
}

/** A request failed for good. Claude Code reads no answer, so the ticket stays, and the next prompt hears the ending. */
export async function onStopFailure(hook: Hook, ticket: Ticket): Promise<Answer> {
  const { transcript_path, last_assistant_message, error } = hook.event;
  const stretch = await readStretch(transcript_path, ticket.offsets);
  const failure: Failure = { kind: "fatal", message: last_assistant_message || error, fix: "wait, or mend that" };
  await takeUp(hook, ticket, (run) => {
    recordTurn(run, stretch, { message: "", failure, denied: [] });
    return driveToPrompt(hook, run, ticket);
  });
  return answers.nothing();
}

/**
 * Esc, Ctrl+C or a refused permission has ended Claude's turn. Claude Code reads no answer, so the ticket stays, and the
 * next prompt hears the ending. While the loop waits for subagents, the turn was the user's own.
 */
export async function onInterrupt(hook: Hook, ticket: Ticket): Promise<Answer> {
  if (ticket.promptId !== null) await breakOff(hook, ticket, endings.cancelled(ESCAPE));
  return answers.nothing();
}

/** An iteration can last for hours, so a cancel and the budget are not left until it ends. */
export async function onToolUse(hook: Hook, ticket: Ticket): Promise<Answer> {
  const { event } = hook;
  if (!isLoopsTurn(hook, ticket) && !event.agent_id) return answers.nothing();
  const run = runOf(hook, ticket);
  // The ticket stays: other tool calls may be on their way, a subagent's among them.
  if (!isWaiting(hook, run)) return answers.halt(describeStatus(run, Date.now()));
  if (!event.agent_id) hook.tickets.noteTool();

  const stretch = await readStretch(event.transcript_path, ticket.offsets);
  const spend = addUsage(run.state.spend, stretch.usage);
  const ending = queuedCancel(stretch) ?? budgetReached({ ...run.state, spend }, Date.now());
  if (ending) {
    await breakOff(hook, ticket, ending);
    return answers.halt(hook.story);
  }
  // A prompt points to files here, which are outside the project, and nobody may be there to permit reading them.
  const isForAgent = dirname(resolve(event.tool_input.file_path)) === join(run.folder, "for-agent");
  return event.tool_name === "Read" && isForAgent ? answers.allowTool() : answers.nothing();
}

/** What is typed while Claude works joins the loop's turn, and so steers it. */
export async function onPrompt(hook: Hook, ticket: Ticket): Promise<Answer> {
  const { prompt, prompt_id } = hook.event;
  if (!isLoopsTurn(hook, ticket)) return afterEscape(hook, ticket);
  if (ticket.promptId !== null) return answers.nothing();
  if (prompt.startsWith("<task-notification>")) hook.tickets.write({ ...ticket, promptId: prompt_id });
  else if (!isWaiting(hook, runOf(hook, ticket))) return answers.say(lastWords(hook, ticket));
  return answers.nothing();
}

/** On exit or /clear, when a hook has only a moment. */
export async function onSessionEnd(hook: Hook, ticket: Ticket): Promise<Answer> {
  await letGo(hook, ticket);
  return answers.nothing();
}

function isLoopsTurn({ event }: Hook, { promptId }: Ticket): boolean {
  return promptId === null || promptId === event.prompt_id;
}

/** Another turn has begun, and the loop's had no Stop. This also ends the run if no Interrupt hook has done so. */
async function afterEscape(hook: Hook, ticket: Ticket): Promise<Answer> {
  await breakOff(hook, ticket, endings.cancelled(ESCAPE), true);
  return answers.say(lastWords(hook, ticket));
}

/** Claude Code keeps a command waiting until the turn is over, which would be after the loop. */
function queuedCancel({ queued }: Stretch): Ending | null {
  return queued.some((text) => /^\/(?:ralph-loop:)?cancel-ralph\s*$/.test(text))
    ? endings.cancelled("/cancel-ralph")
    : null;
}

// The hooks that fire while a session has a loop, which is all one turn of Claude's.
import { dirname, join, resolve } from "node:path";
import { budgetReached } from "../core/decide.ts";
import { endings } from "../core/endings.ts";
import type { Ending, Failure } from "../core/events.ts";
import { addUsage } from "../core/spend.ts";
import { noteDeathNow } from "../journal/death.ts";
import { projectFolder, ralphHome, runFolder } from "../journal/home.ts";
import { acquireLock, liveHolder } from "../journal/lock.ts";
import { loadRun, type StoredRun } from "../journal/runs.ts";
import { type Session, withSession } from "../run/session.ts";
import { describeStatus } from "../views/status.ts";
import type { Line } from "../views/terminal.ts";
import { driveToPrompt } from "./drive.ts";
import type { Hook } from "./hook.ts";
import { type Answer, answers } from "./protocol.ts";
import { recordTurn } from "./reply.ts";
import type { Ticket } from "./ticket.ts";
import { readStretch, readWholeStretch } from "./transcript.ts";

const UNMETERED = "Claude Code's transcript shows no usage, so --max-cost and --max-tokens cannot be held.";

/** Claude has ended its turn: judges the iteration, and gives it the next or lets it stop. */
export async function onStop(hook: Hook, ticket: Ticket): Promise<Answer> {
  const { event, tickets, story, host } = hook;
  if (event.prompt_id !== ticket.promptId) return answers.say(await afterEscape(hook, ticket));
  const stretch = await readWholeStretch(event.transcript_path, ticket.offsets);
  const blocks = (tickets.usedTool ? 0 : ticket.blocks) + 1;
  const prompt = await inLoop(hook, ticket, (run) => {
    recordTurn(run, stretch, { message: event.last_assistant_message, failure: null, denied: [] });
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
  await inLoop(hook, ticket, (run) => {
    recordTurn(run, stretch, { message: "", failure, denied: [] });
    return driveToPrompt(hook, run, ticket);
  });
  return answers.nothing();
}

/** One turn can last for hours, so a cancel and the budget are not left until it ends. */
export async function onToolUse(hook: Hook, ticket: Ticket): Promise<Answer> {
  const { event } = hook;
  if (event.prompt_id !== ticket.promptId) return answers.nothing();
  const run = runOf(hook, ticket);
  // The ticket stays: other tool calls may be on their way, a subagent's among them.
  if (!isWaiting(hook, run)) return answers.halt(describeStatus(run, Date.now()));
  hook.tickets.noteTool();

  const { usage } = await readStretch(event.transcript_path, ticket.offsets);
  const limit = budgetReached({ ...run.state, spend: addUsage(run.state.spend, usage) }, Date.now());
  if (limit) {
    await breakOff(hook, ticket, limit);
    return answers.halt(hook.story);
  }
  // A prompt points to files here, which are outside the project, and nobody may be there to permit reading them.
  const isForAgent = dirname(resolve(event.tool_input.file_path)) === join(run.folder, "for-agent");
  return event.tool_name === "Read" && isForAgent ? answers.allowTool() : answers.nothing();
}

/** What is typed while Claude works joins the loop's turn. Anything else begins a new one. */
export async function onPrompt(hook: Hook, ticket: Ticket): Promise<Answer> {
  return hook.event.prompt_id === ticket.promptId ? answers.nothing() : answers.say(await afterEscape(hook, ticket));
}

/** On exit, /clear or a fault. The iteration cannot be closed now, so the run is left as interrupted. */
export async function letGo({ host, tickets, conversation }: Hook, { root, runId }: Ticket): Promise<Answer> {
  tickets.remove();
  const project = projectFolder(ralphHome(host.env), root);
  const holder = liveHolder(project);
  if (holder?.pid === conversation.pid && holder.runId === runId) {
    acquireLock(project, runId, holder.mark).release();
    await noteDeathNow(runFolder(project, runId));
  }
  return answers.nothing();
}

/** Esc fires no hook. It shows only when another turn begins while the loop's has had no Stop. */
async function afterEscape(hook: Hook, ticket: Ticket): Promise<Line[]> {
  await breakOff(hook, ticket, endings.cancelled("Esc in Claude Code"));
  return lastWords(hook, ticket);
}

async function breakOff(hook: Hook, ticket: Ticket, ending: Ending): Promise<void> {
  await inLoop(hook, ticket, async (run) => {
    recordTurn(run, await readStretch(hook.event.transcript_path, ticket.offsets), null);
    hook.host.cancel.abort(ending);
    return driveToPrompt(hook, run, ticket);
  });
}

/** The session has no loop any more. Says how the run stands, also if that came about elsewhere. */
function lastWords(hook: Hook, ticket: Ticket): Line[] {
  if (!hook.isUnheard) hook.tickets.remove();
  return hook.story.length > 0 ? hook.story : describeStatus(runOf(hook, ticket), Date.now());
}

/** Takes up the run, if it is still waiting for this session. */
async function inLoop(
  hook: Hook,
  ticket: Ticket,
  work: (run: Session) => Promise<string | null>,
): Promise<string | null> {
  if (!isWaiting(hook, runOf(hook, ticket))) return null;
  const { root, runId } = ticket;
  return withSession(hook.host, { root, runId, takesOver: true }, async (run) =>
    run.state.phase === "running" ? work(run) : null,
  );
}

function isWaiting({ conversation }: Hook, { holder, state }: StoredRun): boolean {
  return holder?.parked === true && state.phase === "running" && state.agent.conversation?.id === conversation.id;
}

function runOf({ host }: Hook, { root, runId }: Ticket): StoredRun {
  return loadRun(projectFolder(ralphHome(host.env), root), runId);
}

import { json } from "node:stream/consumers";
import { endings } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import { findProcess } from "../../system/process/table.ts";
import { describeEvent } from "../../ui/text/describe-event.ts";
import { type Line, printJson } from "../../ui/text/terminal.ts";
import { onInterrupt, onPrompt, onSessionEnd, onStop, onStopFailure, onToolUse } from "../plugin/handlers.ts";
import { describeFault, type Hook, LoopStore, withoutSession } from "../plugin/hook.ts";
import { type Answer, answers, type HookEvent, parseHookEvent } from "../plugin/protocol.ts";
import { leaveInterrupted } from "../plugin/session-run.ts";
import { terminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";

const DURING_A_LOOP = new Map([
  ["Stop", onStop],
  ["StopFailure", onStopFailure],
  ["Interrupt", onInterrupt],
  ["PreToolUse", onToolUse],
  ["UserPromptSubmit", onPrompt],
  ["SessionEnd", onSessionEnd],
]);

/**
 * Answers one event of Claude Code's. The parent process is Claude Code, unless its pid is given: then this is the runner
 * of `/ralph-loop --fresh`. Whatever goes wrong, the answer starts nothing and lets Claude stop.
 */
export default async function hook({ args: [pid] }: Invocation): Promise<void> {
  const event = parseHookEvent(await json(process.stdin).catch(() => null));
  let call: Hook | undefined;
  try {
    call = openHook(event, pid === undefined ? process.ppid : Number(pid));
    printJson(await answer(call, pid !== undefined));
  } catch (error) {
    if (event.hook_event_name === "UserPromptExpansion") return printJson(answers.reply(describeFault(error)));
    const lines = ["Ralph's hook failed, so the loop is over. `ralph status` shows the run.", ...describeFault(error)];
    printJson(event.hook_event_name === "PreToolUse" ? answers.halt(lines) : answers.say(lines));
    if (call) await giveUp(call);
  }
}

/** Errors are swallowed here, because one has been reported and a second would hide it. */
async function giveUp(call: Hook): Promise<void> {
  try {
    const loop = call.loopStore.read();
    if (loop) await leaveInterrupted(call, loop);
  } catch {
    call.loopStore.remove();
  }
}

async function answer(call: Hook, isRunner: boolean): Promise<Answer> {
  const name = call.event.hook_event_name;
  if (name === "UserPromptExpansion") return (await import("./slash-commands.ts")).onCommand(call, isRunner);
  const loop = call.loopStore.read();
  return (loop && DURING_A_LOOP.get(name)?.(call, loop)) ?? answers.nothing();
}

function openHook(event: HookEvent, pid: number): Hook {
  const { CLAUDE_PLUGIN_DATA: data, CLAUDE_CODE_SESSION_ID: id, CLAUDE_CODE_ENTRYPOINT: entry } = process.env;
  const started = findProcess(pid)?.started;
  if (!data || id !== event.session_id || !started)
    throw new UsageError("Claude Code did not say which session this is.", "Update it, with `claude update`.");

  const output: Line[] = [];
  const host = terminalHost((runEvent, state) => {
    if (runEvent.type !== "check-started" && runEvent.type !== "agent-activity")
      output.push(...describeEvent(runEvent, state));
  }, withoutSession(process.env));
  const call = {
    event,
    conversation: { id, pid, started },
    loopStore: new LoopStore(data, id),
    headless: entry === "sdk-cli",
    isAnswerIgnored: false,
    host,
    output,
  };
  process.prependListener("SIGTERM", () => {
    call.isAnswerIgnored = true;
    host.cancel.abort(endings.cancelled("Claude Code, as on Esc"));
  });
  return call;
}

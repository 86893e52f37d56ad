import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Step } from "../../core/decide.ts";
import { endings } from "../../core/endings.ts";
import { required } from "../../core/state.ts";
import type { Controls } from "../../engine/controls.ts";
import { drive } from "../../engine/session/launch.ts";
import type { Session } from "../../engine/session/session.ts";
import { type Prepared, prepare } from "../../engine/steps/prepare.ts";
import { send } from "../../store/inbox.ts";
import { liveHolder } from "../../store/lock.ts";
import { projectFolder, ralphHome } from "../../system/home.ts";
import { type Hook, tether } from "./hook.ts";
import { MOST_CHARACTERS } from "./protocol.ts";
import type { Ticket } from "./ticket.ts";

const DEFAULT_BLOCK_CAP = 8;
const USE_A_TOOL = "Use a tool in this iteration, or Claude Code will end the loop.\n";

/**
 * The ordinary loop, up to the point at which it would call the agent. Resolves to Claude's next prompt, or to null
 * once the run has ended or paused.
 */
export async function driveToPrompt(
  hook: Hook,
  run: Session,
  carried: Pick<Ticket, "offsets" | "blocks">,
): Promise<string | null> {
  const { host, event, tickets } = hook;
  const { runId, input } = run.state;
  // Claude Code overrides a hook that turns back more stops than this with no tool call between, and tells it nothing.
  const cap = Number.parseInt(host.env.CLAUDE_CODE_STOP_HOOK_BLOCK_CAP ?? `${DEFAULT_BLOCK_CAP}`, 10);

  const leave = async (step: Step, controls: Controls): Promise<{ prompt: string | null } | null> => {
    if (controls.pauseAsked && !run.state.current) {
      run.record({ type: "run-paused" });
      return { prompt: null };
    }
    if (step.kind !== "iterate") return null;
    if (cap > 0 && carried.blocks > cap) {
      host.cancel.abort(endings.blockCap(cap));
      return null;
    }
    const prepared = await prepare(run, step);
    await run.sync.show(run);
    tickets.write({ ...carried, root: input.root, runId, promptId: event.prompt_id });
    // It came too late for this hook, so it is left for the next.
    if (controls.pauseAsked)
      send(run.folder, required(liveHolder(projectFolder(ralphHome(host.env), input.root)), "lock"), { kind: "pause" });
    return { prompt: fitted(prepared, cap > 0 && carried.blocks === cap ? USE_A_TOOL : "") };
  };

  tether(hook);
  const reached = await drive(host, run, leave);
  return "outcome" in reached ? null : reached.prompt;
}

/** A prompt that a hook cannot carry goes in a file, whole. */
function fitted({ prompt, readable }: Prepared, postscript: string): string {
  const whole = postscript ? `${prompt}\n${postscript}` : prompt;
  if (whole.length <= MOST_CHARACTERS) return whole;
  const file = join(readable, "prompt.md");
  writeFileSync(file, prompt);
  return `# From Ralph, the runner of this loop\n\nThis iteration's prompt is too long to give here. Read all of it now with the Read tool, and follow it. It is in ${file}`;
}

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { endings } from "../../core/endings.ts";
import type { LaneStep, WorkStep } from "../../core/step.ts";
import { LocalDriver } from "../../engine/local-driver.ts";
import { drive } from "../../engine/session/launch.ts";
import type { Session } from "../../engine/session/session.ts";
import { type Prepared, prepare } from "../../engine/steps/iterate.ts";
import { type Hook, type LoopRecord, stopWithSession } from "./hook.ts";
import { MOST_CHARACTERS } from "./protocol.ts";

const DEFAULT_BLOCK_CAP = 8;
const USE_A_TOOL = "Use a tool in this iteration, or Claude Code will end the loop.\n";

type Carried = Pick<LoopRecord, "offsets" | "blocks">;

/** Runs the loop until it would call the agent. Resolves to Claude's next prompt, or to null if the run ends or pauses. */
export async function driveToPrompt(hook: Hook, session: Session, carried: Carried): Promise<string | null> {
  stopWithSession(hook);
  const driver = new StopHookDriver(hook, session, carried);
  return (await drive(driver)) ? null : driver.prompt;
}

/** The Claude Code session is the agent, so this driver leaves the loop once it has a prompt. The next hook goes on. */
class StopHookDriver extends LocalDriver {
  prompt: string | null = null;
  readonly #hook: Hook;
  readonly #carried: Carried;

  constructor(hook: Hook, session: Session, carried: Carried) {
    super(hook.host, session);
    this.#hook = hook;
    this.#carried = carried;
  }

  override get isLeaving(): boolean {
    return super.isLeaving || this.prompt !== null || this.state.phase === "paused";
  }

  override async perform(lane: number, step: WorkStep | LaneStep): Promise<boolean> {
    if (step.kind !== "iterate") return super.perform(lane, step);
    const { host, event, loopStore } = this.#hook;
    const { blocks } = this.#carried;
    const { runId, input } = this.state;
    // Claude Code silently overrides a hook that blocks more stops than this with no tool call between them.
    const cap = Number.parseInt(host.env.CLAUDE_CODE_STOP_HOOK_BLOCK_CAP ?? `${DEFAULT_BLOCK_CAP}`, 10);
    if (cap > 0 && blocks > cap) {
      host.cancel.abort(endings.blockCap(cap));
      return false;
    }
    const prepared = await prepare(this.session, step);
    loopStore.write({ ...this.#carried, root: input.root, runId, promptId: event.prompt_id });
    this.prompt = fitPrompt(prepared, cap > 0 && blocks === cap ? USE_A_TOOL : "");
    return true;
  }
}

/** A prompt that is too long for a hook's answer goes in a file, and the answer points to it. */
function fitPrompt({ prompt, readable }: Prepared, postscript: string): string {
  const whole = postscript ? `${prompt}\n${postscript}` : prompt;
  if (whole.length <= MOST_CHARACTERS) return whole;
  const file = join(readable, "prompt.md");
  writeFileSync(file, prompt);
  return `# From Ralph, the runner of this loop\n\nThis iteration's prompt is too long to give here. Read all of it now with the Read tool, and follow it. It is in ${file}`;
}

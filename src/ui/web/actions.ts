import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { isFinished } from "../../core/events.ts";
import { send } from "../../store/inbox.ts";
import type { StoredRun } from "../../store/runs.ts";
import { isOwnAgent } from "../../store/steer.ts";
import { postReply } from "../replies.ts";
import type { Action, RunFeed } from "./protocol.ts";

/** The dashboard may not import the engine, so the command that starts it supplies these functions. */
export interface RunControls {
  env: NodeJS.ProcessEnv;
  /** Resolves once the run has ended. */
  cancel(run: StoredRun): Promise<void>;
  /** Rejects with a `UsageError` if the run could not go on as it is. */
  refuseUnfitResume(run: StoredRun): Promise<void>;
}

export const ACTION: z.ZodType<Action> = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["pause", "resume", "cancel"]) }),
  z.object({ kind: z.literal("tell"), text: z.string() }),
  z.object({ kind: z.enum(["answer", "reject"]), iteration: z.int(), text: z.string() }),
  z.object({ kind: z.literal("approve"), iteration: z.int() }),
  z.object({ kind: z.enum(["release", "prove"]), task: z.string() }),
]);

/** Only a terminal starts a runner, so a run that has none cannot be resumed from here. */
export function offeredFor({ holder, state: { phase, ending } }: StoredRun): RunFeed["offered"] {
  const offered = {
    pause: holder && phase === "running",
    resume: holder && !holder.parked && phase === "paused",
    cancel: holder && !ending,
    tell: !isFinished(ending?.outcome),
  };
  return (["pause", "resume", "cancel", "tell"] as const).filter((kind) => offered[kind]);
}

/** Resolves to the confirmation to show. */
export async function act(run: StoredRun, action: Action, controls: RunControls): Promise<string> {
  if (isOwnAgent(controls.env, run.state))
    throw new UsageError("An agent cannot steer its own run.", "That is for a person to do.");
  if (action.kind === "resume" || action.kind === "cancel") return control(run, action.kind, controls);
  const confirmation = postReply(run, action);
  return run.holder || action.kind === "prove"
    ? confirmation
    : `${confirmation} The run is not going: resume it in a terminal.`;
}

async function control(run: StoredRun, kind: "resume" | "cancel", controls: RunControls): Promise<string> {
  const { folder, holder, state } = run;
  if (!holder || !offeredFor(run).includes(kind))
    throw new UsageError(`There is nothing to ${kind}.`, `The run is ${state.phase}.`);
  if (kind === "cancel") {
    await controls.cancel(run);
    return "Cancelled.";
  }
  await controls.refuseUnfitResume(run);
  send(folder, holder, { kind, settings: state.settings });
  return "It goes on.";
}

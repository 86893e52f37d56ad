import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { send } from "../../store/inbox.ts";
import type { StoredRun } from "../../store/runs.ts";
import * as steer from "../../store/steer.ts";
import type { Action, RunFeed } from "./protocol.ts";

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
  z.object({ kind: z.literal("release"), task: z.string() }),
]);

/** Only a terminal starts a runner, so a run that has none cannot be resumed from here. */
export function offeredFor({ holder, state: { phase, ending } }: StoredRun): RunFeed["offered"] {
  const offered = {
    pause: holder && phase === "running",
    resume: holder && !holder.parked && phase === "paused",
    cancel: holder && !ending,
    tell: ending?.outcome !== "complete",
  };
  return (["pause", "resume", "cancel", "tell"] as const).filter((kind) => offered[kind]);
}

/** Resolves to what to tell the person. */
export async function act(run: StoredRun, action: Action, helm: RunControls): Promise<string> {
  if (steer.isOwnAgent(helm.env, run.state))
    throw new UsageError("An agent cannot steer its own run.", "That is for a person to do.");
  const said = (text: string): string => (run.holder ? text : `${text} The run is not going: resume it in a terminal.`);
  switch (action.kind) {
    case "tell":
      steer.tell(run, action.text);
      return said("The next iteration will hear that.");
    case "answer":
      steer.answer(run, action.text, { iteration: action.iteration });
      return said("Answered.");
    case "approve":
      steer.approve(run, { iteration: action.iteration });
      return said("Approved.");
    case "release":
      return said(release(run, action.task));
    case "reject":
      steer.reject(run, action.text, { iteration: action.iteration });
      return said("Rejected. The run undoes the work, and tells the agent why.");
    default:
      return control(run, action.kind, helm);
  }
}

/** By its task alone, `approve` would also take work on that task that has been held since the page was drawn. */
function release(run: StoredRun, task: string): string {
  steer.approve({ ...run, state: { ...run.state, held: null } }, { task });
  return "Released.";
}

async function control(run: StoredRun, kind: "pause" | "resume" | "cancel", helm: RunControls): Promise<string> {
  const { folder, holder, state } = run;
  if (!holder || !offeredFor(run).includes(kind))
    throw new UsageError(`There is nothing to ${kind}.`, `The run is ${state.phase}.`);
  if (kind === "cancel") {
    await helm.cancel(run);
    return "Cancelled.";
  }
  if (kind === "pause") {
    send(folder, holder, { kind });
    return "It pauses once the work in hand is done.";
  }
  await helm.refuseUnfitResume(run);
  send(folder, holder, { kind, settings: state.settings });
  return "It goes on.";
}

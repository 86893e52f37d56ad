import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import type { Mail } from "../../core/mail.ts";
import { proofsOf } from "../../core/proof.ts";
import { unheardMessages } from "../../core/steering.ts";
import { unreadMail } from "../../store/mailbox.ts";
import type { StoredRun } from "../../store/runs.ts";
import { checkedText, isOwnAgent } from "../../store/steer.ts";
import { postReply } from "../replies.ts";
import { historyOf } from "../report/history.ts";
import { higherLimitFor, offeredFor } from "./offers.ts";
import type { Action, Command, UserReply } from "./protocol.ts";

/** The dashboard may not import the engine, so the command that starts it supplies these. */
export interface RunControls {
  env: NodeJS.ProcessEnv;
  /** Resolves once `ralph ARGS` has ended, or has a run going in the background. Rejects if it refuses. */
  ralph(args: string[], cwd: string): Promise<void>;
}

const attempt = z.int().nullish();

export const ACTION: z.ZodType<Action> = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["pause", "keep-going", "cancel"]) }),
  z.object({ kind: z.literal("resume"), higherLimit: z.string().nullish() }),
  z.object({ kind: z.literal("tell"), text: z.string() }),
  z.object({ kind: z.enum(["answer", "reject"]), iteration: z.int(), text: z.string() }),
  z.object({ kind: z.literal("approve"), iteration: z.int() }),
  z.object({ kind: z.literal("release"), task: z.string() }),
  z.object({ kind: z.literal("prove"), task: z.string().nullable(), attempt }),
  z.object({ kind: z.literal("redo"), task: z.string(), text: z.string(), attempt }),
  z.object({ kind: z.literal("take-out"), task: z.string(), attempt }),
]);

/** A command that comes again this soon after it has ended is the same press of a button. */
const REPEAT_MS = 5000;

/** Carries out what the user asks for. Every action is safe to repeat. */
export class Actions {
  readonly #controls: RunControls;
  /** The map holds the latest command for each run's folder, until any other action follows it. */
  readonly #latest = new Map<string, { json: string; result: Promise<string>; until: number }>();

  constructor(controls: RunControls) {
    this.#controls = controls;
  }

  /** Resolves to the confirmation to show. */
  async perform(run: StoredRun, action: Action): Promise<string> {
    if (isOwnAgent(this.#controls.env, run.state))
      throw new UsageError("An agent cannot steer its own run.", "That is for a person to do.");
    const [json, latest] = [JSON.stringify(action), this.#latest.get(run.folder)];
    if (latest?.json === json && Date.now() < latest.until) return latest.result;
    this.#latest.delete(run.folder);
    refuseNewerWork(run, action);
    if (!isCommand(action)) return reply(run, action);

    const [args, confirmation] = commandLine(run, action);
    const result = this.#controls.ralph(args, run.state.input.cwd).then(() => confirmation);
    const started = { json, result, until: Number.POSITIVE_INFINITY };
    this.#latest.set(run.folder, started);
    started.until = await result.then(
      () => Date.now() + REPEAT_MS,
      () => 0,
    );
    return result;
  }
}

function isCommand(action: Action): action is Command {
  return ["resume", "cancel", "redo", "take-out"].includes(action.kind);
}

function refuseNewerWork(run: StoredRun, action: Action): void {
  if (action.attempt === undefined || !("task" in action)) return;
  const { records } = historyOf(run, Date.now());
  const last = records.findLast(({ task, job }) =>
    action.task === null ? job.kind === "prompt" : task === action.task,
  );
  if ((last?.key ?? null) !== action.attempt)
    throw new UsageError(`${action.task ?? "The prompt"} has been worked on since.`, "Look at its new work first.");
}

function refuseUnoffered(run: StoredRun, kind: ReturnType<typeof offeredFor>[number]): void {
  if (!offeredFor(run).includes(kind))
    throw new UsageError(`The run is ${run.state.phase} now.`, "The page shows what you can do with it.");
}

/** Returns the arguments of `ralph`, and the confirmation. */
function commandLine(run: StoredRun, action: Command): [string[], string] {
  const { runId } = run.state;
  refuseUnoffered(run, action.kind === "take-out" ? "redo" : action.kind);
  switch (action.kind) {
    case "cancel":
      return [["cancel", runId], "Cancelled."];
    case "resume": {
      // Only the limit that the user saw on the button is raised.
      const flag = action.higherLimit && action.higherLimit === higherLimitFor(run.state) ? action.higherLimit : null;
      return [["resume", runId, "--detach", ...(flag?.split(" ") ?? [])], "The run is resumed."];
    }
    case "redo": {
      const note = action.text.trim() ? [withoutFix(() => checkedText(action.text))] : [];
      return [["redo", "--run", runId, "--detach", "--", action.task, ...note], `${action.task} is being done again.`];
    }
    case "take-out":
      return [["rollback", runId, `--task=${action.task}`], `The work of ${action.task} is taken out.`];
  }
}

function reply(run: StoredRun, action: UserReply): string {
  if (isAlreadyDone(run, action)) return "That is done already.";
  if (action.kind === "pause" || action.kind === "keep-going") refuseUnoffered(run, action.kind);
  const confirmation = withoutFix(() => postReply(run, action));
  return run.holder || action.kind === "prove" ? confirmation : `${confirmation} Press Resume to go on.`;
}

/** The fix of such an error says what to type in a terminal, which is of no use on a page. */
function withoutFix<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(error.message, "") : error;
  }
}

function isAlreadyDone({ folder, events, state }: StoredRun, action: UserReply): boolean {
  const wasSent = (type: Mail["type"]): boolean => {
    const fields = Object.entries({ ...action, type }).filter(([name]) => name !== "kind");
    return [...events, ...unreadMail(folder)].some((mail) =>
      fields.every(([name, value]) => Reflect.get(mail, name) === value),
    );
  };
  switch (action.kind) {
    case "pause":
      return state.isPausing === true || state.phase === "paused";
    case "keep-going":
      return !state.isPausing && state.phase === "running";
    case "tell":
      return unheardMessages(state).at(-1)?.text === action.text;
    case "answer":
      return wasSent("person-answered");
    case "approve":
      return wasSent("person-approved");
    case "reject":
      return wasSent("person-rejected");
    case "release":
      return wasSent("task-released") && !state.tasks.some(({ id, humanGate }) => id === action.task && humanGate);
    case "prove":
      return proofsOf(state).some(({ task, by }) => (task?.id ?? null) === action.task && by.includes("person"));
  }
}

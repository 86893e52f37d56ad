import { readFileSync } from "node:fs";
import type { CheckResult } from "../../core/checks.ts";
import { UsageError } from "../../core/errors.ts";
import type { Ending } from "../../core/events.ts";
import { needsProof } from "../../core/proof.ts";
import { required } from "../../core/state.ts";
import { byId } from "../../core/tasks.ts";
import { sentence } from "../../core/text.ts";
import { Cancelled } from "../../engine/context.ts";
import { overwriteTextFile } from "../../system/files/text-file.ts";
import type { Plan } from "../../tasks/source.ts";
import { type TriedCheck, tasksToTry, tryTaskChecks } from "../doctor/trial.ts";
import type { Planner } from "./planner.ts";
import { readReply } from "./questions.ts";
import { acceptDraft } from "./review.ts";

type Draft = Awaited<ReturnType<typeof acceptDraft>>;

const MOST_SENT_BACK = 10;

/**
 * Tries the checks of an accepted draft, and gives the planner one call to mend those that will prove nothing. What is
 * still wrong after that is a warning. `promptFor` writes the prompt that sends the draft back.
 */
export async function mendChecks(
  planner: Planner,
  first: Draft,
  promptFor: (refusal: string) => string,
): Promise<Draft | Ending> {
  const { settings, earlier, replan } = planner.setup;
  if (!needsProof({ settings }) || tasksToTry(first.plan.tasks).length === 0) return first;
  const trial = await planner.openTrial();
  const known = new Map<string, CheckResult>();
  const doubtsOn = async ({ tasks }: Plan): Promise<TriedCheck[]> =>
    (await tryTaskChecks(trial, tasks, known)).filter(({ result }) => result !== "fails");
  const fixed = byId(replan ? [] : (earlier?.tasks ?? []));
  try {
    const doubts = await doubtsOn(first.plan);
    const faults = doubts
      .flatMap((doubt) => (doubt.result === "faulty" && doubt.tasks.some((id) => !fixed.has(id)) ? doubt : []))
      .slice(0, MOST_SENT_BACK);
    for (const { text } of faults) planner.view.notice(`Sent back: ${text}`);
    const refusal = faults.map(({ text, fix }) => `${sentence(text)} ${fix}`).join("\n");
    const draft = faults.length > 0 ? await redraft(planner, first, promptFor(refusal)) : first;
    const left = draft === first ? doubts : await doubtsOn(draft.plan);
    return planner.cancelled ?? { ...draft, warnings: [...draft.warnings, ...left.map(({ text }) => text)] };
  } catch (error) {
    if (!(error instanceof Cancelled)) throw error;
    return required(planner.cancelled, "reason to stop");
  }
}

/** The first draft is a usable plan, so it is put back if the call fails, is cut short or spoils it. */
async function redraft(planner: Planner, first: Draft, prompt: string): Promise<Draft> {
  const { list } = planner.checkpoint.record;
  const text = readFileSync(list, "utf8");
  const answer = await planner.ask(planner.setup.settings.agent, prompt);
  try {
    if (!("outcome" in answer) && !answer.cutShort && !readReply(answer.message).blocked)
      return await acceptDraft(planner.setup);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
  overwriteTextFile(list, text);
  return first;
}

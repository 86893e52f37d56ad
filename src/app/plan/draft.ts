import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { Ending } from "../../core/events.ts";
import { required } from "../../core/state.ts";
import { count, oneLine } from "../../core/text.ts";
import { statSignature } from "../../system/files/inspect.ts";
import type { Plan } from "../../tasks/source.ts";
import { mendChecks } from "./mend-checks.ts";
import { PLAN_AGAIN, type Planner } from "./planner.ts";
import { planPrompt } from "./prompt.ts";
import { type Answered, type Person, readReply } from "./questions.ts";
import { addRequest } from "./request.ts";
import { acceptDraft } from "./review.ts";

const MAX_DRAFTS = 3;
const MAX_QUESTION_ROUNDS = 3;

/** With an ending, `draft` is the file that keeps the planner's last text, if it wrote any. */
export type PlanResult = { plan: Plan } | { ending: Ending; draft: string | null };

/** Leaves the task file with an accepted plan, or as it was. `person` is null when nobody can be asked. */
export async function makePlan(planner: Planner, person: Person | null): Promise<PlanResult> {
  const { checkpoint } = planner;
  try {
    const reached = await draftUntilAccepted(planner, person);
    return "outcome" in reached
      ? { ending: reached, draft: checkpoint.restoreList() }
      : { plan: await addRequest(planner, reached) };
  } catch (error) {
    checkpoint.restoreList();
    throw error;
  } finally {
    // If git fails here, the checkpoint stays on disk, and the next `ralph plan` says where the files are.
    await checkpoint.afterCall();
    await checkpoint.close();
  }
}

async function draftUntilAccepted(planner: Planner, person: Person | null): Promise<Plan | Ending> {
  const { setup } = planner;
  const { earlier, tasksFile } = setup;
  const { agent, escalate, escalateAfter } = setup.settings;
  const { list } = planner.checkpoint.record;
  const firstStamp = statSignature(list);
  const copy = earlier && join(planner.readable, basename(list));
  if (copy) writeFileSync(copy, earlier.backup);

  const answered: Answered[] = [];
  let refusal: string | null = null;
  for (let refused = 0, rounds = 0; ; ) {
    const user = rounds < MAX_QUESTION_ROUNDS ? person : null;
    const prompt = planPrompt(setup, { copy, answered, refusal, mayAsk: user !== null });
    const answer = await planner.ask(escalate && refused >= escalateAfter ? escalate : agent, prompt);
    if ("outcome" in answer) return answer;

    const { questions, blocked, noChange } = readReply(answer.message);
    if (blocked) return plannerBlocked(answer.message);
    if (user && questions.length > 0) {
      rounds++;
      for (const question of questions) {
        const reply = await user.answer(question);
        if (reply === null) return required(planner.cancelled, "reason to stop");
        answered.push({ question, reply });
      }
      continue;
    }

    try {
      const isUnwritten = statSignature(list) === firstStamp && !(noChange && earlier?.tasks.length);
      if (isUnwritten) throw new UsageError(`${tasksFile} was not written.`, "Write the tasks in that file.");
      const promptFor = (faults: string): string =>
        planPrompt(setup, { copy, answered, refusal: faults, mayAsk: false });
      const draft = await mendChecks(planner, await acceptDraft(setup), promptFor);
      if ("outcome" in draft) return draft;
      const { plan, warnings } = draft;
      if (answer.cutShort) warnings.push("The planner reached a limit, so the plan may be unfinished.");
      for (const question of questions) warnings.push(`Nobody answered the planner's question: ${question}`);
      for (const warning of warnings) planner.warnings.add(warning);
      return plan;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const cause = error.message + (answer.cutShort ? " The planner was cut short by a limit." : "");
      if (++refused === MAX_DRAFTS) return draftsRefused(cause);
      planner.view.notice(`Sent back: ${cause}`);
      refusal = `${cause} ${error.fix}`;
    }
  }
}

function plannerBlocked(message: string): Ending {
  return {
    outcome: "blocked",
    reason: `The planner says that it cannot go on: ${oneLine(message, 500)}`,
    next: `clear what is in its way; then ${PLAN_AGAIN}`,
  };
}

function draftsRefused(cause: string): Ending {
  return {
    outcome: "checks-failed",
    reason: `The planner gave no usable plan in ${count(MAX_DRAFTS, "attempt")}: ${cause}`,
    next: `make the idea smaller or clearer, or name another --agent; then ${PLAN_AGAIN}`,
  };
}

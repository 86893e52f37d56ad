import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { Ending } from "../../core/events.ts";
import { stampOf } from "../../system/git/left-out.ts";
import type { Plan } from "../../tasks/source.ts";
import { planEndings } from "./endings.ts";
import type { Planner } from "./planner.ts";
import { type Brief, planPrompt } from "./prompt.ts";
import { type Answered, type Person, readReply } from "./questions.ts";
import { admitDraft } from "./review.ts";
import type { Session } from "./session.ts";
import type { Setup } from "./setup.ts";

const MOST_DRAFTS = 3;
const MOST_QUESTION_ROUNDS = 3;

export interface Commission {
  setup: Setup;
  /** Null when there was no task file. */
  earlier: Plan | null;
  /** How the last run went, for a revision. */
  lastRun: string | null;
  /** Null when nobody can be asked. */
  person: Person | null;
  notice(text: string): void;
}

export type Result =
  | { plan: Plan }
  /** `draft` is where the planner's last text is kept. */
  | { ending: Ending; draft: string | null };

/** Leaves the task file with an accepted plan, or as it was. */
export async function makePlan(session: Session, planner: Planner, commission: Commission): Promise<Result> {
  const { checkpoint } = session;
  try {
    const reached = await redraft(session, planner, commission);
    return "outcome" in reached ? { ending: reached, draft: checkpoint.putListBack() } : { plan: reached };
  } catch (error) {
    checkpoint.putListBack();
    throw error;
  } finally {
    // If git fails here, the record stays, and the next `ralph plan` says where the files are.
    await checkpoint.afterCall();
    await checkpoint.close();
  }
}

async function redraft(session: Session, planner: Planner, commission: Commission): Promise<Plan | Ending> {
  const { setup, earlier, lastRun, person, notice } = commission;
  const { agent, escalate, escalateAfter } = setup.settings;
  const { list } = session.checkpoint.record;
  const untouched = stampOf(list);
  const copy = earlier && join(session.readable, basename(list));
  if (copy) writeFileSync(copy, earlier.backup);

  const answered: Answered[] = [];
  let fault: Brief["fault"] = null;
  for (let refused = 0, rounds = 0; ; ) {
    const asked = rounds < MOST_QUESTION_ROUNDS ? person : null;
    const prompt = planPrompt({ setup, earlier, copy, lastRun, answered, fault, mayAsk: asked !== null });
    const answer = await planner.ask(escalate && refused >= escalateAfter ? escalate : agent, prompt);
    if ("outcome" in answer) return answer;

    const { questions, blocked, noChange } = readReply(answer.message);
    if (blocked) return planEndings.blocked(answer.message);
    if (asked && questions.length > 0) {
      rounds++;
      for (const question of questions) {
        const reply = await asked.answer(question);
        if (reply === null) return planEndings.cancelled(session.stop.reason);
        answered.push({ question, reply });
      }
      continue;
    }

    try {
      const isIdle = stampOf(list) === untouched && !(noChange && earlier?.tasks.length);
      if (isIdle) throw new UsageError(`${setup.tasksFile} was not written.`, "Write the tasks in that file.");
      const { plan, warnings } = await admitDraft(setup, earlier);
      if (answer.cutShort) warnings.push("The planner reached a limit, so the plan may be unfinished.");
      for (const question of questions) warnings.push(`Nobody answered the planner's question: ${question}`);
      for (const warning of warnings) planner.warnings.add(warning);
      return plan;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const cause = error.message + (answer.cutShort ? " The planner was cut short by a limit." : "");
      if (++refused === MOST_DRAFTS) return planEndings.refused(refused, cause);
      notice(`Sent back: ${cause}`);
      fault = `${cause} ${error.fix}`;
    }
  }
}

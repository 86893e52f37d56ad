import { readFileSync } from "node:fs";
import { UsageError } from "../../core/errors.ts";
import { bareTask } from "../../core/tasks.ts";
import { overwriteTextFile } from "../../system/files/text-file.ts";
import { loadShapes, redactor } from "../../system/process/redact.ts";
import { withRequest } from "../../tasks/request.ts";
import type { Plan } from "../../tasks/source.ts";
import { openTaskSource } from "../../tasks/sources.ts";
import type { Planner } from "./planner.ts";

/**
 * Writes the user's request into an accepted plan, since a planner's paraphrase would lose some of it. The plan is
 * committed later, so secrets are left out. If that would change any task, the plan stays as it is, with a warning.
 */
export async function addRequest({ setup, checkpoint, warnings }: Planner, plan: Plan): Promise<Plan> {
  const { idea, earlier, input, tasksFile } = setup;
  if (!idea || plan.backup === earlier?.backup) return plan;
  await loadShapes();
  const { list } = checkpoint.record;
  const before = readFileSync(list, "utf8");
  const text = withRequest(list, before, redactor(process.env)(idea.request));
  const tasksOf = ({ tasks }: Plan): string => JSON.stringify(tasks.map(bareTask));
  if (text !== null) {
    overwriteTextFile(list, text);
    try {
      const written = await openTaskSource(input.cwd, tasksFile).read([]);
      if (tasksOf(written) === tasksOf(plan)) return written;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
    }
    overwriteTextFile(list, before);
  }
  warnings.add(`${tasksFile} has no place for your request, so a run's agents will see only their tasks.`);
  return plan;
}

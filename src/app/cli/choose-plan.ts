import { inert } from "../../core/text.ts";
import type { Choices } from "../../engine/settings/choices.ts";
import { chooseTasksFile } from "../../engine/settings/input.ts";
import { SeveralPlans } from "../../tasks/find-plans.ts";
import { hasPerson } from "./host.ts";

/** Asks the person at the terminal which plan to run, if the project has several. Resolves to the flag that names it. */
export async function askForPlan(cwd: string, promptText: string | null, choices: Choices): Promise<Choices> {
  if (!hasPerson(process.env)) return {};
  try {
    await chooseTasksFile({ cwd, promptText, choices, tracker: null });
    return {};
  } catch (error) {
    // The set-up meets any other refusal again, and reports it in its turn.
    if (!(error instanceof SeveralPlans)) return {};
    const { select } = await import("@clack/prompts");
    const options = error.plans.map((plan) => ({ value: plan, label: inert(plan) }));
    const tasks = await select({ message: "Which plan should Ralph run?", options });
    if (typeof tasks === "symbol") throw error;
    return { tasks };
  }
}

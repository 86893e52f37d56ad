import { resolve } from "node:path";
import type { Job } from "../../core/events.ts";
import { applyTaskChanges, assignedTask, jobFor, readyTasks } from "../../core/tasks.ts";
import { readTextFile } from "../../system/files/text-file.ts";
import { composePrompt } from "../prompt/compose.ts";
import type { Setup } from "../session/setup.ts";
import { checksFor } from "./iterate.ts";

/** Returns the first prompt, without the parts that need a baseline. Returns null if no task is ready. */
export function previewPrompt({ input, settings, agent, plan, checks }: Setup): string | null {
  const listed = plan?.tasks ?? [];
  const [first] = readyTasks(listed);
  if (!first && !input.endsOnPromise) return null;
  const job: Job = first ? jobFor(first, settings) : { kind: "prompt" };
  const tasks = applyTaskChanges([], { changed: listed, order: null });
  const read = (file: string | null): string | null => file && readTextFile(resolve(input.cwd, file), file);
  return composePrompt({
    state: { input, settings, agent: agent.info, tasks, recent: [] },
    iteration: 1,
    job,
    task: assignedTask(listed, job),
    guide: plan?.guide,
    checks: checksFor({ tasks, settings, projectChecks: checks }, job),
    texts: {
      prompt: input.promptText ?? read(input.promptFile),
      process: read(input.processFile),
      signs: read(input.signsFile),
    },
    rules: input.rulesFiles.filter((file) => !agent.loadsRules.includes(file)),
    notes: [],
    usersPaths: [],
    feedback: { heading: "", notes: [], failures: [] },
  });
}

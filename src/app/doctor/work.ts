import { describeTasks } from "../../core/describe.ts";
import { countTasks, readyTasks } from "../../core/tasks.ts";
import { count } from "../../core/text.ts";
import type { Project } from "../../engine/session/setup.ts";
import { definitionOf } from "../../services/trackers.ts";
import type { Findings } from "./findings.ts";

const MAX_NOTICES = 5;
/** These phrases, in English or Chinese, show an end that can be tested. "When you are done" is not one of them. */
const MEASURABLE = [
  /\b(?:tests?|suite|checks?|build|lint|linter|CI)\b[^.\n]{0,60}\b(?:pass(?:es|ing)?|green|succeeds?|clean)\b/i,
  /`[^`\n]{1,200}`[^.\n]{0,60}\b(?:pass(?:es)?|succeeds|exits|prints|returns|gives|lists)\b/i,
  /\b(?:fix|mend)\b[^.\n]{0,30}\b(?:failing|red) tests?\b/i,
  /\b(?:done|complete|finished) when\b|\b(?:acceptance|success|completion) criteria\b|\bdefinition of done\b/i,
  /(?:\b(?:at least|at most|under|below|above|over|(?:less|fewer|more) than)|[<>≤≥]=?) ?\$?\d|\d ?%/i,
  /\b(?:no|zero|0) (?:\w+ )?(?:errors|warnings|failures)\b/i,
  /(?:測試|测试)[^。\n]{0,20}(?:通過|通过)|(?:完成|驗收|验收)(?:標準|标准|條件|条件)/,
];

export function reportWork(findings: Findings, { input, plan, settings }: Project, prompt: string): void {
  const { tracker, tasksFile, promptFile, goal, endsOnPromise } = input;
  const list = tracker ? definitionOf(tracker).title : tasksFile;
  if (plan && !endsOnPromise) {
    const { open } = countTasks(plan.tasks);
    const text = `${list}: ${describeTasks(plan.tasks)}.`;
    const canBegin = readyTasks(plan.tasks.map((task) => ({ ...task, humanGate: false }))).length > 0;
    if (!canBegin && goal === null && settings.every === 0) {
      findings.add("work", "advice", `${text} A run has no task to take.`, 'Add or reopen one, or: ralph plan "IDEA".');
    } else if (settings.maxIterations > 0 && open > settings.maxIterations) {
      const cause = `Each takes an iteration, and the limit is ${count(settings.maxIterations, "iteration")}.`;
      findings.add("work", "advice", `${text} ${cause}`, `Set --max-iterations above ${open}, with room for retries.`);
    } else findings.add("work", "ok", text);
  } else if (goal !== null) {
    findings.add("work", "ok", "The run ends when a judge finds the goal met.");
  } else if (input.objective) {
    findings.add("work", "ok", `The run tries ideas to ${input.objective.direction} ${input.objective.measure.name}.`);
  } else if (endsOnPromise) {
    const name = [input.promptText === null ? promptFile : "The prompt", tasksFile].filter(Boolean).join(" with ");
    // A prompt that runs on a timer needs no measurable end.
    if (settings.every !== 0 || MEASURABLE.some((phrase) => phrase.test(`${prompt}\n${plan?.content ?? ""}`))) {
      findings.add("work", "ok", `${name} runs until the agent promises ${input.promise.text} and the checks pass.`);
    } else {
      const fix = 'Say how to tell, as in "Done when `npm test` passes", or turn it into tasks with `ralph plan`.';
      findings.add("work", "advice", `${name} seems to have no measurable end, so the agent will choose one.`, fix);
    }
  }
  // A tracker's notices are about issues that it skipped, so there is no line in a file to correct.
  const [level, fix] = tracker ? (["note", null] as const) : (["advice", "Mend it, if that is not meant."] as const);
  for (const notice of plan?.notices.slice(0, MAX_NOTICES) ?? []) findings.add("work", level, notice, fix);
}

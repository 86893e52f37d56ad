// The planner only names the parts of a task. Ralph words their entries in the task list, and gives them their fields.
import { attemptsAt } from "../../core/attempts.ts";
import { tasksAfter } from "../../core/iteration-end.ts";
import { fenced, paragraphs } from "../../core/markdown.ts";
import type { Part, TaskDraft } from "../../core/recovery.ts";
import { type Assessment, required } from "../../core/state.ts";
import type { StepOf } from "../../core/step.ts";
import { bareTask, byId, isOpen, type Task, taskLabel } from "../../core/tasks.ts";
import { count, oneLine, sentence, some } from "../../core/text.ts";
import { section } from "../../gates/opinions.ts";
import type { ListedTask, Plan } from "../../tasks/source.ts";
import type { Run } from "../context.ts";
import { ask, NoAnswer } from "../gates/ask.ts";

const PARTS = { least: 2, most: 5 };
const LENGTH = { title: 100, description: 600, refusal: 600 };
const PART_LINE = /^PART: *([^|\n]*[^|\s]) *\| *(\S.*)$/gm;
const SAMPLE = [{ title: "A first part", description: "It comes first." }];

/** Asks the planner to split the current task, and adds its answer to the verdict. It changes no task. */
export async function splitTask(run: Run, { agent }: StepOf<"split">): Promise<void> {
  const { number: iteration, assessment: given } = required(run.state.current, "iteration");
  const assessment = required(given, "verdict");
  const id = required(assessment.evidence.claims.subject, "task");
  const decide = (parts: Part[] | null, text?: string): void => {
    if (text) run.record({ type: "notice", text, ...(parts?.length && { lasting: true }) });
    run.record({ type: "split-decided", iteration, parts });
  };
  // The agent may have ticked the task or taken it out, and the parts go by the list as it will stand.
  await run.taskList.settle(tasksAfter(run.state));
  const whole = byId((await run.taskList.read()).tasks).get(id);
  if (!whole || !(await listWith(run, id, SAMPLE))) return decide([]);

  const name = oneLine(taskLabel(whole), LENGTH.title);
  run.record({ type: "notice", text: `${name} keeps failing, so the planner is asked to split it.` });
  const answers = { yes: "SPLIT", no: "KEEP" };
  const prompt = promptFor(run, whole, assessment);
  const answer = await ask(run, { role: "planner", agent, prompt, answers, task: id, isOptional: true }).catch(
    (error) => {
      if (!(error instanceof NoAnswer)) throw error;
    },
  );
  if (!answer) return;
  if (answer.isMissing) return decide(null, `${name} is not split, since ${sentence(answer.reason)}`);
  if (answer.answer !== "yes") return decide([], `The planner keeps ${name} whole: ${oneLine(answer.reason, 300)}`);

  const drafts = await draftsIn(run, answer.account, name);
  const listed = drafts.length >= PARTS.least && drafts.length <= PARTS.most ? await listWith(run, id, drafts) : null;
  if (!listed) return decide([], `${name} is not split, since the planner's parts do not fit the task list.`);
  const parts = partsOf(required(byId(run.state.tasks).get(id), "task"), listed.added, drafts);
  const titles = some(
    drafts.map(({ title }) => title),
    PARTS.most,
    "; ",
  );
  decide(parts, `${name} kept failing, so the planner put ${count(parts.length, "smaller task")} before it: ${titles}`);
}

/** Writes the parts that the verdict has into the task list. It is safe to repeat. */
export async function listParts(run: Run): Promise<void> {
  const { evidence, verdict } = run.state.current?.assessment ?? {};
  if (!verdict?.parts?.length || !evidence?.claims.subject) return;
  const present = byId((await run.taskList.readAfterAgent()).tasks);
  if (verdict.parts.some(({ task }) => present.has(task.id))) return;
  const listed = await listWith(
    run,
    evidence.claims.subject,
    verdict.parts.map(({ draft }) => draft),
  );
  if (listed) await run.taskList.replace(listed.plan);
}

/** Returns the list as it would be with the drafts, or null unless they are all that it would gain or lose. */
async function listWith(
  run: Run,
  before: string,
  drafts: TaskDraft[],
): Promise<{ plan: Plan; added: ListedTask[] } | null> {
  const [now, plan] = [await run.taskList.read(), await run.taskList.readWith(drafts, before)];
  if (!plan) return null;
  const [earlier, later] = [byId(now.tasks), byId(plan.tasks)];
  const added = plan.tasks.filter(({ id }) => !earlier.has(id));
  const isPlain = (task: Task): boolean => isOpen(task) && !task.check && !task.humanGate;
  const isKept = ({ id, text, status }: ListedTask): boolean =>
    later.get(id)?.text === text && later.get(id)?.status === status;
  return added.length === drafts.length && added.every(isPlain) && now.tasks.every(isKept) ? { plan, added } : null;
}

/** Each part waits for the one before it, and may do what the user has allowed the whole task to do. */
function partsOf(whole: Task, added: ListedTask[], drafts: TaskDraft[]): Part[] {
  const { files, model, testsMayChange, phase, inStory } = whole;
  return added.map((listed, at) => {
    const dependsOn = added.slice(0, at).map(({ id }) => id);
    const task = {
      ...bareTask(listed),
      dependsOn,
      files,
      model,
      testsMayChange,
      phase,
      inStory,
      addedByAgent: true as const,
    };
    return { task, draft: required(drafts[at], "draft") };
  });
}

async function draftsIn({ state, snapshots }: Run, answer: string, whole: string): Promise<TaskDraft[]> {
  const lines = [...(await snapshots.rules.scanner.redact(answer, state.origin?.head ?? null)).matchAll(PART_LINE)];
  return lines.map(([, title = "", text = ""], at) => ({
    title: oneLine(title, LENGTH.title),
    description: `Part ${at + 1} of ${lines.length} of "${whole}". ${oneLine(text, LENGTH.description)}`,
  }));
}

function promptFor({ state }: Run, task: ListedTask, { evidence, verdict }: Assessment): string {
  const attempts = attemptsAt(state, { kind: "task", task: task.id }).filter(({ hasFailed }) => hasFailed);
  const failures = [
    ...attempts.map(
      ({ result, words }) => `- One ${sentence(result)}${words && ` Its agent said: ${oneLine(words, 300)}`}`,
    ),
    ...verdict.refusals.slice(0, 3).map(({ reason }) => `- The last was refused: ${oneLine(reason, LENGTH.refusal)}`),
    ...(evidence.signals.handoff ? [`- Its agent said: ${oneLine(evidence.signals.handoff, 1500)}`] : []),
  ];
  return paragraphs(
    "# Split a task that keeps failing",
    "Agents with an empty context have failed at this task several times. You may read the project's files, which hold the last attempt. You cannot change them, and nobody can answer a question.",
    section("The task", fenced(state.tasks.find(({ id }) => id === task.id)?.usersText ?? task.text)),
    section("The attempts", fenced(failures.join("\n"))),
    section(
      "Your answer",
      `If smaller steps would help, name ${PARTS.least} to ${PARTS.most} that together do the whole task, in order. They start from the files without the failed work. Each must leave the project's checks passing, and be something that a test can show. After them the task itself is checked as it is written, so you cannot drop or soften any of it.`,
      "Give each step on one line, as `PART: a short title | what to do, and how to tell that it is done`.",
      "Then end your message with `SPLIT` as its last line, with no backticks. If smaller steps would not help, end with `KEEP: reason` instead.",
    ),
  );
}

import { describeTasks } from "../../core/describe.ts";
import { code, fenced, paragraphs } from "../../core/markdown.ts";
import { formOf } from "./forms.ts";
import { type Answered, MAX_QUESTIONS, NO_CHANGE } from "./questions.ts";
import type { PlanSetup } from "./setup.ts";

/** The history carries the results of a planning's earlier calls into the next prompt. */
interface History {
  /** This file has the task list from before the planning, in case the planner has written over it. */
  copy: string | null;
  answered: Answered[];
  refusal: string | null;
  mayAsk: boolean;
}

/** Each call starts with an empty context, so each prompt holds everything. */
export function planPrompt(setup: PlanSetup, history: History): string {
  const { lastRun } = setup;
  const { refusal, copy } = history;
  const file = code(setup.tasksFile);
  return `${paragraphs(
    "# Write a plan",
    `Study this project, and write its task list in ${file}. Build nothing, change no other file and make no commit: all of that would be undone.`,
    "A loop will give the tasks to a coding agent, one at a time. It starts each with an empty context, and sees the project, the task's text, and the plan's words above the first task and in the task's section. Ralph adds the user's request there itself: do not repeat it, and keep any that the file has.",
    projectRules(setup),
    setup.idea && `## What is wanted\n\n${setup.idea.text}`,
    existingList(setup),
    lastRun && `## The last run\n\n${lastRun}`,
    goodTasks(setup),
    taskForm(setup),
    questions(history),
    refusal &&
      paragraphs(
        "## Your last draft was sent back",
        fenced(refusal),
        `${file} is as you left it. Mend it.${copy ? ` Its text from before you began is in ${code(copy)}.` : ""}`,
      ),
  )}\n`;
}

function projectRules({ input: { rulesFiles, processFile, signsFile }, checks }: PlanSetup): string {
  const files = [...rulesFiles, processFile, signsFile].flatMap((file) => (file ? code(file) : []));
  return paragraphs(
    files.length > 0 && `The project's rules are in ${files.join(", ")}. The plan must keep to them.`,
    checks.length > 0
      ? `These checks run after every task, and no task may break one: ${checks.map(code).join(", ")}.`
      : "The project has no checks yet. If it needs tests, let the first task set them up.",
  );
}

function existingList({ earlier, replan }: PlanSetup): string | null {
  if (!earlier?.backup.trim()) return null;
  const heading = "## The list so far";
  if (earlier.tasks.length === 0)
    return paragraphs(heading, "The file has text, but no tasks yet. Keep that text, and add the tasks to it.");
  return paragraphs(
    heading,
    `It has tasks already: ${describeTasks(earlier.tasks)}.`,
    replan
      ? "Revise it. Compare the unfinished tasks with the code as it is now. Reword, split, reorder or remove them, and add what is missing. Replace a blocked task with open ones that get around its cause, if there is a way. Leave the done and dropped tasks exactly as they are."
      : "Add to it. Leave every task and all other text that is there exactly as it is, and repeat no task.",
    `Give each new task an id that no task has had. If the list needs no change, end with <promise>${NO_CHANGE}</promise> on a line of its own.`,
  );
}

function goodTasks({ settings }: PlanSetup): string {
  const rules = [
    "It is small enough for one context: one behaviour, in a few files, with its tests. It changes files, and leaves the project working.",
    "Its text says all that its agent must know. It comes after the tasks that it needs.",
    "Its acceptance criteria can be observed, and say when it is done.",
    "It names by id the tasks that it depends on, and only those. There is no cycle.",
    "Its `files` are globs for everything that it will touch. Tasks whose files overlap are never run at the same time.",
    "Where possible it has a `check`: a shell command that fails now and passes once the task is done, such as a run of the test file that the task adds. It must end by itself, change nothing, and still pass after later tasks. Each is tried on today's files, and one that passes there proves nothing.",
    'If a number is wanted, such as a size, a time or a count, the `check` of the task that reaches it measures that number and fails outside the bound, as `test "$(wc -c < dist/app.js)" -le 50000` does. A bound on test coverage needs no check: put it in that task\'s text, as in "coverage at least 80%", and the loop measures it.',
    "It is open. Mark nothing as done, even if the code seems to have it: leave such work out.",
    settings.testGuard !== "off" &&
      "Its agent may add tests, but not weaken those that exist. Only if it must alter them, give it the field `tests: may change`, name those tests in its `files`, and say why. The user is shown each one.",
  ];
  return `## A good task\n\n${rules.flatMap((rule) => (rule ? `- ${rule}` : [])).join("\n")}`;
}

function taskForm({ tasksFile, template }: PlanSetup): string {
  const { sample, rules } = formOf(tasksFile);
  return paragraphs(
    "## The form",
    template ? "Write each task after the user's template:" : "Write each task like this sample:",
    fenced(template?.trimEnd() ?? sample),
    rules,
    template && "The loop reads the fields `depends`, `files` and `check` only under those names.",
  );
}

function questions({ answered, mayAsk }: History): string {
  const earlier = answered.map(
    ({ question, reply }) =>
      `You asked:\n\n${fenced(question)}\n\n${reply.trim() ? `The user answered:\n\n${fenced(reply)}` : "The user leaves that to you."}`,
  );
  return paragraphs(
    "## Questions",
    ...earlier,
    mayAsk
      ? `The user is here. If the plan turns on something that neither the project nor this prompt settles, ask before you write: end your message with up to ${MAX_QUESTIONS} short questions, each between <question> and its closing tag, and each with the answer that you would choose. You will be called again with the replies.`
      : "Nobody can answer a question now. Where something is unclear, choose the simplest reading.",
    "State your assumptions in the tasks that rest on them, and in your final message.",
    "If no plan is possible, say why, and end with <promise>BLOCKED</promise> on a line of its own.",
  );
}

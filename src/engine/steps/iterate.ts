import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { JOURNAL_FORMAT, type Job } from "../../core/events.ts";
import { firstState } from "../../core/first-state.ts";
import { iterationStarted } from "../../core/iteration-start.ts";
import { union } from "../../core/lists.ts";
import { commandOf } from "../../core/measures.ts";
import { gatingChecks, required, type State } from "../../core/state.ts";
import { notesFor } from "../../core/steering.ts";
import type { StepOf } from "../../core/step.ts";
import { applyTaskChanges, assignedTask, eligibleTasks, jobFor, readyTasks } from "../../core/tasks.ts";
import { detect, stackTools } from "../../gates/stacks/detect.ts";
import { readLessons } from "../../store/lessons.ts";
import { readTextFile } from "../../system/files/text-file.ts";
import { type Changes, describeChanges } from "../../system/git/snapshots/describe-changes.ts";
import { projectFolder, projectOfRun, ralphHome } from "../../system/home.ts";
import type { Run } from "../context.ts";
import { copyProtected } from "../gates/protected-copies.ts";
import { composePrompt } from "../prompt/compose.ts";
import { feedbackFor } from "../prompt/feedback.ts";
import { recoveryNotes } from "../prompt/recovery.ts";
import type { Setup } from "../session/setup.ts";
import { noteBranches } from "../work/before-call.ts";
import { usersWork } from "../work/users-work.ts";
import { callAgent } from "./call-agent.ts";
import { readableFolder, usersTexts } from "./prompt-files.ts";

export interface Prepared {
  prompt: string;
  /** The checks are the project's, and those of the tasks that the agent may work on. */
  checks: string[];
  /** The agent may read this folder, which is outside the project. */
  readable: string;
}

/** Begins an `iterate` step: writes the prompt, records the iteration's start and marks its task. */
export async function prepare(run: Run, step: StepOf<"iterate">): Promise<Prepared> {
  const { iteration, job, agent } = step;
  const { tasks: listed, guide } = await run.taskList.read();
  const usersPaths = union(
    run.snapshots.exclusions.writtenBeside(),
    (await usersWork(run)).map(({ path }) => path),
  );
  const earlierWork = await earlierWorkOf(run);
  const recovery = await recoveryNotes(run, job, listed);
  // A lane has just been given files that no snapshot holds.
  await run.snapshots.authors.scan("user", null, { mayReuse: run.state.lane === null });
  await Promise.all([copyProtected(run), noteBranches(run)]);
  const { state, snapshots } = run;
  const { input } = state;
  const notes = notesFor(state, job);
  const task = assignedTask(listed, job);
  const checks = checksFor(state, job);

  const readable = readableFolder(run);
  const copyLog = (log: string): string => {
    const copy = join(readable, log.replaceAll("/", "-"));
    copyFileSync(join(run.folder, log), copy);
    return copy;
  };

  const prompt = composePrompt({
    state,
    now: Date.now(),
    iteration,
    job,
    task,
    guide,
    checks,
    texts: usersTexts(run),
    rules: input.rulesFiles.filter((file) => !run.agent(agent).loadsRules.includes(file)),
    notes,
    usersPaths: usersPaths.filter((path) => !snapshots.special.tunable.includes(path)),
    feedback: feedbackFor(state, job, copyLog, earlierWork),
    recovery,
    // A worker of Temporal has no project folder, so there the lessons travel in the state.
    lessons: input.temporal ? (state.lessons ?? []) : readLessons(projectOfRun(run.folder)),
  });

  const started = iterationStarted(state, step);
  mkdirSync(join(run.folder, started.folder), { recursive: true });
  writeFileSync(join(run.folder, started.folder, "prompt.md"), prompt);
  run.record(started);
  if (task) await run.taskList.markSome("in-progress", ({ id }) => id === task.id);
  // The tasks in the lanes of a parallel run are shown by the `sync` step.
  if (state.lane === null) await run.sync.show(run);
  return { prompt, checks, readable };
}

/** Completes an `iterate` step: calls the agent in a new process, and records its reply. */
export async function runAgent(run: Run, prepared: Prepared): Promise<void> {
  const { state, cwd } = run;
  const { number: iteration, job, folder } = required(state.current, "iteration");
  const task = assignedTask(state.tasks, job);
  const { agent } = required(state.call, "call");
  const result = await callAgent(run, {
    ...prepared,
    checks: [...prepared.checks, ...state.settings.finalChecks],
    agent,
    iteration,
    folder,
    env: { RALPH_ROLE: "work", RALPH_TASK_ID: task?.id, RALPH_TASK_TITLE: task?.title },
    // Detection reads hundreds of folders, and a shell command takes no permissions.
    tools: agent.name === "cmd" ? [] : stackTools(state.input.stacks, detect(cwd).stacks),
    readOnly: false,
    onUsage: (usage) => run.record({ type: "agent-usage", iteration, usage }),
  });
  run.record({ type: "agent-finished", iteration, ...result });
  // No snapshot holds a plan that was written beside the run, so the agent's edit to one can only be reported.
  for (const plan of run.snapshots.exclusions.writtenBeside().filter((path) => result.wrote.includes(path))) {
    const text = `The agent edited ${plan}, which \`ralph plan\` wrote for a later run. Read it again before you rely on it.`;
    run.record({ type: "notice", text, lasting: true });
  }
}

/** Describes an earlier attempt at a lane's task, if its work could not be restored to the files. */
async function earlierWorkOf(run: Run): Promise<Changes | null> {
  const { lane, lanes } = run.state;
  const shelf = lane === null ? null : lanes[lane]?.earlierWork;
  if (!shelf || (await run.snapshots.git.resolve(shelf)) === null) return null;
  return describeChanges(run.snapshots, `${shelf}^`, shelf, readableFolder(run));
}

function checksFor(
  { tasks, projectChecks, settings }: Pick<State, "tasks" | "projectChecks" | "settings">,
  job: Job,
): string[] {
  const own = eligibleTasks(tasks, job)
    .slice(0, 50)
    .flatMap(({ check }) => check ?? []);
  return [...new Set([...gatingChecks(projectChecks, tasks), ...own].map((key) => commandOf(key, settings.measures)))];
}

/** Returns the first prompt, without the parts that need a baseline. Returns null if no task is ready. */
export function previewPrompt({ input, settings, agent, plan, checks: all, leftOut }: Setup): string | null {
  const checks = all.filter((check) => !leftOut.some(({ command }) => command === check));
  const listed = plan?.tasks ?? [];
  const [first] = readyTasks(listed);
  if (!first && !input.endsOnPromise) return null;
  const job: Job = first ? jobFor(first, settings) : { kind: "prompt" };
  const tasks = applyTaskChanges([], { changed: listed, order: null });
  const read = (file: string | null): string | null => file && readTextFile(resolve(input.cwd, file), file);
  const start = { format: JOURNAL_FORMAT, runId: "", input, settings, agent: agent.info, at: 0 };
  return composePrompt({
    state: { ...firstState({ type: "run-started", ...start }), tasks },
    now: start.at,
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
    lessons: readLessons(projectFolder(ralphHome(process.env), input.root)),
  });
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { MachineError, UsageError } from "../../core/errors.ts";
import { keepsWorkLocal } from "../../core/local-work.ts";
import { findTask } from "../../core/task-choice.ts";
import type { Task } from "../../core/tasks.ts";
import { spanOf, timeline } from "../../core/timeline.ts";
import { NetChanges, type TreePair } from "../../store/net-change.ts";
import type { StoredRun } from "../../store/runs.ts";
import { listRuns } from "../../system/home.ts";
import { treesOfSpan } from "../../ui/report/changes.ts";
import { type Line, print, styled } from "../../ui/text/terminal.ts";
import { readOnWorker } from "../../ui/text/worker-logs.ts";
import type { Invocation } from "./program.ts";
import { runAndIteration } from "./project.ts";

export default async function diff({ args, flags }: Invocation): Promise<void> {
  const { run, iteration } = await runAndIteration(args);
  if (iteration !== null && flags.task !== undefined)
    throw new UsageError("There is both an iteration and --task.", "Leave one of them out.");
  const task = typeof flags.task === "string" ? findTask(run.state.tasks, flags.task) : null;
  const found = await treesOf(run, iteration, task).catch((error: unknown) => {
    throw MachineError.describe(error) === null ? error : lost(run);
  });
  const pairs = found.flatMap((trees) => (trees && trees.from !== trees.to ? trees : []));
  if (pairs.length === 0) {
    const shelved = task?.block?.shelf ? [`Its work was set aside: git show ${task.block.shelf}`] : [];
    return print(["No file changed.", ...shelved, ...(args.length === 0 ? earlierRun(run) : [])], process.stderr);
  }
  for (const trees of pairs) await printPatch(run, trees, flags);
}

async function printPatch(run: StoredRun, trees: TreePair, flags: Invocation["flags"]): Promise<void> {
  const options = [
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--ignore-submodules=none",
    "--submodule=short",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    ...(flags.stat ? ["--stat"] : process.stdout.isTTY ? [] : ["--binary"]),
  ];
  const git = spawn("git", ["-c", "core.quotePath=false", "diff", ...options, trees.from, trees.to], {
    cwd: run.state.input.root,
    // A pipe gets the exact patch, which `git apply` takes. A terminal gets it without escape sequences.
    stdio: ["ignore", process.stdout.isTTY ? "pipe" : "inherit", "ignore"],
  });
  const closed = once(git, "close");
  if (git.stdout) for await (const line of createInterface(git.stdout)) print([colour(line)]);
  const [code] = await closed;
  if (code) throw lost(run);
}

async function treesOf(run: StoredRun, iteration: number | null, task: Task | null): Promise<(TreePair | null)[]> {
  const span = spanOf(timeline(run.events), iteration ?? 0);
  if (iteration !== null) return [await treesOfSpan(run.state.input.root, span)];
  const changes = new NetChanges(run);
  if (task) return [await changes.ofTask(task.id)];
  return run.state.settings.prPerTask
    ? (await changes.ofBranches()).map(({ trees }) => trees)
    : [await changes.ofRun()];
}

function lost({ state }: StoredRun): UsageError {
  return keepsWorkLocal(state)
    ? new UsageError("Work that was not accepted stays on the worker that did it.", readOnWorker(state))
    : new UsageError("Git no longer has this run's snapshots.", `They were under refs/ralph/${state.runId}/.`);
}

/** A second `ralph run` that finds nothing to do hides the run that did the work. */
function earlierRun({ project, state }: StoredRun): Line[] {
  const ids = listRuns(project);
  const before = ids[ids.indexOf(state.runId) - 1];
  return before ? [`For the run before this one: ralph diff ${before}`] : [];
}

function colour(line: string): Line {
  if (/^(?:diff|\+\+\+|---) /.test(line)) return styled("bold", line);
  const style = ({ "+": "green", "-": "red", "@": "cyan" } as const)[line.charAt(0)];
  return style ? styled(style, line) : line;
}

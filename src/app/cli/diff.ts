import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { UsageError } from "../../core/errors.ts";
import { keepsWorkLocal } from "../../core/local-work.ts";
import { spanOf, timeline } from "../../core/timeline.ts";
import type { StoredRun } from "../../store/runs.ts";
import { listRuns } from "../../system/home.ts";
import { treesOfSpan } from "../../ui/report/diffs.ts";
import { type Line, print, styled } from "../../ui/text/terminal.ts";
import { readOnWorker } from "../../ui/text/worker-logs.ts";
import type { Invocation } from "./program.ts";
import { runAndIteration } from "./project.ts";

export default async function diff({ args, flags }: Invocation): Promise<void> {
  const { run, iteration } = await runAndIteration(args);
  const spans = timeline(run.events);
  const span = spanOf(spans, iteration ?? 0);
  const isOnWorkers = keepsWorkLocal(run.state);
  const latest = isOnWorkers ? run.state.accepted?.files : run.state.files;
  const whole = { from: run.state.baseTree ?? span.before.tree, to: (latest ?? span.after).tree };
  const { from, to } = iteration === null ? whole : await treesOfSpan(run.state.input.root, span);
  if (from === to) return print(["No file changed.", ...(args.length === 0 ? earlierRun(run) : [])], process.stderr);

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
  const git = spawn("git", ["-c", "core.quotePath=false", "diff", ...options, from, to], {
    cwd: run.state.input.root,
    // A pipe gets the exact patch, which `git apply` takes. A terminal gets it without escape sequences.
    stdio: ["ignore", process.stdout.isTTY ? "pipe" : "inherit", "ignore"],
  });
  const closed = once(git, "close");
  if (git.stdout) for await (const line of createInterface(git.stdout)) print([colour(line)]);
  const [code] = await closed;
  if (code && isOnWorkers)
    throw new UsageError("Work that was not accepted stays on the worker that did it.", readOnWorker(run.state));
  if (code)
    throw new UsageError("Git no longer has this run's snapshots.", `They were under refs/ralph/${run.state.runId}/.`);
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

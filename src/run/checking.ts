import { detect } from "../checks/detect.ts";
import { runCheck, shellCheck } from "../checks/run-check.ts";
import { type CheckResult, regressed, resultOf } from "../core/checks.ts";
import type { Snapshot } from "../core/events.ts";
import type { Program } from "../process/supervisor.ts";
import { Cancelled, type Run } from "./context.ts";

interface Checking {
  commands: string[];
  /** The snapshot that was just taken. */
  files: Snapshot;
  /** Results that hold for these files. */
  known: CheckResult[];
}

/** An agent can replace a check that the project gained, as by changing tools. It cannot just remove one. */
export function projectChecks({ state, cwd }: Run): string[] {
  if (state.settings.checks) return state.settings.checks;
  const found = detect(cwd).checks;
  const mayDrop = !state.current || found.some((command) => !state.projectChecks.includes(command));
  return [...new Set([...(mayDrop ? state.pinnedChecks : state.projectChecks), ...found])];
}

/** Runs the checks that have no known result. The files are returned again, since a check may have formatted them. */
export async function checkFiles(
  run: Run,
  { commands, files, known }: Checking,
): Promise<{ files: Snapshot; checks: CheckResult[] }> {
  const { state, snapshots } = run;
  const checks: CheckResult[] = [];
  const runAll = async (): Promise<void> => {
    for (const command of commands) {
      const earlier = resultOf(known, command);
      const result = earlier ? { ...earlier, reused: true, flaky: false } : await runWithSecondChance(run, command);
      if (state.current || !earlier) run.tell({ type: "check-finished", result });
      checks.push(result);
    }
  };
  if (commands.every((command) => resultOf(known, command))) {
    await runAll();
    return { files, checks };
  }
  const work = state.current && state.accepted ? await snapshots.git.diff(state.accepted.files.tree, files.tree) : [];
  const differs = await snapshots.whileChecking(work, runAll);
  const checked = differs ? await snapshots.take() : files;
  await snapshots.noteChecked(checked);
  return { files: checked, checks };
}

/** A check that newly fails may have done so by chance. One that timed out is not given the time twice. */
async function runWithSecondChance(run: Run, command: string): Promise<CheckResult> {
  const attempt = (again: boolean): Promise<CheckResult> => {
    run.tell({ type: "check-started", command, again });
    return runAsCheck(run, command, shellCheck(command));
  };
  const first = await attempt(false);
  const { accepted } = run.state;
  const before = resultOf(accepted?.checks ?? [], command);
  const newlyFails = accepted !== null && (!before || regressed(before, first));
  if (first.passed || first.timedOut || !newlyFails) return first;
  const second = await attempt(true);
  return { ...second, flaky: second.passed };
}

export async function runAsCheck(run: Run, name: string, program: Omit<Program, "onLine">): Promise<CheckResult> {
  const { state, supervisor, cwd, folder } = run;
  const subfolder = state.current?.folder ?? "surveys";
  const result = await runCheck(name, program, {
    supervisor,
    cwd,
    folder,
    subfolder,
    timeoutMs: state.settings.checkTimeoutMs,
  });
  if (!result) throw new Cancelled();
  return result;
}

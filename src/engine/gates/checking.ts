import { join, relative } from "node:path";
import { type CheckResult, regressed, resultOf } from "../../core/checks.ts";
import { endings } from "../../core/endings.ts";
import type { Snapshot } from "../../core/events.ts";
import { commandOf, measureKey, measureOf } from "../../core/measures.ts";
import { chooseChecks, timeLimitOf } from "../../core/settings.ts";
import { isAssessing } from "../../core/state.ts";
import { type Check, runCheck, runWithGoCounts, shellCheck } from "../../gates/checks/run-check.ts";
import { inferBroken, testVersions } from "../../gates/checks/unnamed-passes.ts";
import type { GateContext } from "../../gates/gate.ts";
import { inScratchCopy, type Relocated } from "../../system/git/checkouts/scratch-copy.ts";
import { Cancelled, Halted, type Run } from "../context.ts";
import { noteRefusedWrite, refuseConfinedFailure } from "../session/confined-checks.ts";
import { CONFIG_FILE } from "../settings/config-file.ts";
import { clearOwnLocks } from "../work/git-locks.ts";
import { detectedChecks } from "./detected-checks.ts";

interface CheckRequest {
  commands: string[];
  /** This snapshot must have just been taken. */
  files: Snapshot;
  /** These results hold for the files, so their checks do not run again. */
  known?: CheckResult[];
}

/** Returns the commands of the project's checks, followed by the keys of its measures. */
export function projectChecks(run: Run): string[] {
  return chooseChecks(run.state, detectedChecks(run));
}

/**
 * Runs the checks that have no known result, and have not passed on these files. One that failed on them runs again, as
 * the agent may have mended something outside the project. The files are returned, since a check may have formatted them.
 */
export async function checkFiles(
  run: Run,
  { commands, files, known: given = [] }: CheckRequest,
): Promise<{ files: Snapshot; checks: CheckResult[] }> {
  const { state, snapshots } = run;
  const onSameFiles = await snapshots.resultsOn(files);
  const known = [...given, ...onSameFiles.filter(({ passed }) => passed)];
  const checks: CheckResult[] = [];
  const runAll = async (): Promise<void> => {
    for (const command of commands) {
      const earlier = resultOf(known, command);
      const result = earlier
        ? { ...earlier, reused: true, flaky: false }
        : await runWithRetry(run, command, files, resultOf(onSameFiles, command));
      if (isAssessing(state) || !earlier) run.showProgress({ type: "check-finished", result });
      checks.push(result);
    }
  };
  if (commands.every((command) => resultOf(known, command))) {
    await runAll();
    return { files, checks };
  }
  const work =
    isAssessing(state) && state.accepted ? await snapshots.git.diff(state.accepted.files.tree, files.tree) : [];
  snapshots.authors.markOutputStale();
  // The scan is started here so that it overlaps the search for the checks' output.
  let unseen: Promise<string[] | undefined> | undefined;
  const differs = await snapshots.whileChecking(work, async () => {
    await runAll();
    unseen = snapshots.authors.scan("checks").catch(() => undefined);
  });
  const listed = await unseen;
  const checked = differs ? await snapshots.take() : files;
  const isSame = checked.checkPrint === files.checkPrint;
  const others = onSameFiles.filter(({ command }) => isSame && !commands.includes(command));
  await snapshots.noteChecked(checked, [...checks, ...others], differs ? undefined : listed);
  return { files: checked, checks };
}

/**
 * A check that newly fails runs once more, since it may be flaky. One that timed out is not given the time twice, and one
 * with an earlier `failure` on these files has had its second chance.
 */
async function runWithRetry(run: Run, command: string, files: Snapshot, failure?: CheckResult): Promise<CheckResult> {
  const attempt = async (again: boolean): Promise<CheckResult> => {
    run.showProgress({ type: "check-started", command, again });
    return withBrokenTests(run, await runCheckIn(run, command, run.cwd), files);
  };
  const first = await attempt(false);
  if (first.timedOut) haltIfTooSlow(run, command);
  if (!run.state.accepted && run.state.iterations === 0 && run.sandbox?.canLift?.())
    await refuseConfinedFailure(first, ({ unconfined }) => runCheckIn(run, command, run.cwd, undefined, unconfined));
  const { accepted } = run.state;
  const before = resultOf(accepted?.checks ?? [], command);
  const newlyFails = accepted !== null && (!before || regressed(before, first));
  if (first.passed || first.timedOut || !newlyFails || failure) return first;
  const second = await attempt(true);
  return { ...second, flaky: second.passed };
}

/**
 * Ends the run if one of the project's checks times out at the baseline after a start or a stop, since every iteration
 * would wait as long and learn nothing. If the run's own accepted work made it time out, that is for the agent to repair.
 */
function haltIfTooSlow(run: Run, command: string): void {
  const { state } = run;
  const isBaseline = state.stale === "stopped" && state.lane === null && !isAssessing(state);
  if (!isBaseline || resultOf(state.accepted?.checks ?? [], command)?.timedOut) return;
  if (projectChecks(run).includes(command)) throw new Halted(endings.checkTooSlow(command, state.settings));
}

/** For a check that was already failing, adds the newly broken tests that the names in its output do not show. */
async function withBrokenTests(
  { state, snapshots, cwd }: Run,
  now: CheckResult,
  files: Snapshot,
): Promise<CheckResult> {
  const before = resultOf(state.accepted?.checks ?? [], now.command);
  if (now.passed || !state.accepted || !before || before.passed) return now;
  const read = testVersions(snapshots.git, cwd, { before: state.accepted.files.tree, now: files.tree });
  const broken = await inferBroken(before, now, read);
  return broken.length > 0 ? { ...now, tests: { ...now.tests, broken } } : now;
}

/** Runs a check, or the measure of that key, with no retry and no snapshot. */
export function runCheckIn(
  run: Run,
  command: string,
  cwd: string,
  checkout?: Relocated & { mostMs?: number },
  unconfined = false,
): Promise<CheckResult> {
  const { measures } = run.state.settings;
  const text = commandOf(command, measures);
  const { current, accepted } = run.state;
  const earlier = resultOf([...(current?.examined?.checks ?? []), ...(accepted?.checks ?? [])], command);
  const runWith = (prefix: string): Promise<CheckResult> => {
    const shell = shellCheck(prefix + (checkout?.relocation.text(text) ?? text));
    const program = { ...shell, unconfined, env: { ...checkout?.env, ...shell.env } };
    return runAsCheck(run, { command, program, measure: measureOf(command, measures) }, cwd, checkout?.mostMs);
  };
  // Nothing compares a final check's counts, so they are not worth a second run.
  return run.state.settings.finalChecks.includes(command) ? runWith("") : runWithGoCounts(earlier, runWith);
}

/** Runs any program with a check's log and time limit, which `mostMs` may shorten. */
export async function runAsCheck(run: Run, check: Check, cwd = run.cwd, mostMs?: number): Promise<CheckResult> {
  const { state, supervisor, folder } = run;
  const subfolder =
    state.current?.folder ?? (state.lane === null ? (state.merge?.folder ?? "surveys") : `lanes/${state.lane}`);
  const { testReports } = state.settings;
  const checkTimeoutMs = timeLimitOf(check.command, state.settings);
  const timeoutMs = mostMs === undefined ? checkTimeoutMs : Math.min(checkTimeoutMs || mostMs, mostMs);
  const from = Date.now();
  const result = await runCheck(check, { supervisor, cwd, folder, subfolder, timeoutMs, testReports });
  await clearOwnLocks(run, { from, to: null, killed: !result || result.timedOut });
  if (!result) throw new Cancelled();
  noteRefusedWrite(run, result);
  return result;
}

export function gateContext(run: Run): GateContext {
  const { snapshots, cwd, folder, temporary } = run;
  const { input } = run.state;
  const subfolder = relative(input.root, input.cwd);
  return {
    state: run.state,
    snapshots,
    cwd,
    folder,
    settingsFile: join(subfolder, CONFIG_FILE),
    notice: (text, options) => run.record({ type: "notice", text, ...(options?.lasting && { lasting: true }) }),
    measureTree(measure, tree, options) {
      const command = measureKey(measure);
      if (!options?.isQuiet) run.showProgress({ type: "check-started", command, again: false, inCopy: true });
      return inScratchCopy(
        snapshots,
        { tree, aliases: [], temporary, env: run.supervisor.env },
        (root, { env, relocation }) => {
          const shell = shellCheck(relocation.text(measure.command));
          const program = { ...shell, env: { ...env, ...shell.env } };
          return runAsCheck(run, { command, program, measure }, join(root, subfolder));
        },
      );
    },
    checkTree(command, tree, aliases = [], mostMs) {
      run.showProgress({ type: "check-started", command, again: false, inCopy: true });
      return inScratchCopy(snapshots, { tree, aliases, temporary, env: run.supervisor.env }, (root, copy) =>
        runCheckIn(run, command, join(root, subfolder), { ...copy, mostMs }),
      );
    },
  };
}

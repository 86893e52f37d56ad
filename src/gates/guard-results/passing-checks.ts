// A check that passes may have stopped running tests. These trials put a failure into the tests, to see if it notices.
import { basename } from "node:path";
import { titleOf } from "../../core/checks.ts";
import type { Objection } from "../../core/objections.ts";
import { oneLine, some } from "../../core/text.ts";
import type { Change } from "../../system/git/git.ts";
import { titlesRun } from "../checks/output-parser.ts";
import { isAmong } from "../guard/names.ts";
import { BUILD_FILES, type Language, languageOf } from "../guard/paths.ts";
import { hadTests, leastRun, type Pair, testsRun } from "./compare-runs.ts";
import { declaredTests, isLiftedEverywhere, startsRunner, type Trial, treeWith } from "./trial.ts";

type Edit = { path: string; edit(text: string): string };

const MOST_FAILING_TESTS = 10;
const UNPARSABLE = "\n)\n";
const FAILING_TESTS: Record<Language, (serial: number) => string> = {
  javascript: () => `const ralphMustFail = () => {
  throw new Error("This test must fail.");
};
if (typeof test === "function") test("must fail", ralphMustFail);
else if (typeof it === "function") it("must fail", ralphMustFail);
else ralphMustFail();`,
  // Both pytest and unittest collect such a class, whatever names their settings look for.
  python: () => `
class RalphMustFail(__import__("unittest").TestCase):
    def test_must_fail(self):
        self.fail()`,
  go: (serial) => `func TestRalphMustFail${serial}(t *testing.T) {\n\tt.Fail()\n}`,
  rust: () => "#[test]\nfn ralph_must_fail() {\n    panic!();\n}",
};

/**
 * Judges a check that passes and shows no test running. It may only have another reporter, so it is given failing tests
 * in a copy. If it still passes, it runs none.
 */
export async function judgeSilentCheck(trial: Trial, { before, now }: Pair): Promise<Objection | null> {
  const { command } = now;
  const { guarded, freed } = trial.settings;
  const { after } = trial.tests.request;
  const isSilent = !testsRun(now) && !(now.counts && leastRun(before) > 0);
  const mayHaveStopped = guarded.length + freed.length > 0 || (hadTests(before) && now.goTest !== "quiet");
  if (!isSilent || !mayHaveStopped || (await isLiftedEverywhere(trial))) return null;
  const wentSilent = hadTests(before) && !(before.goTest === "quiet" && now.goTest === "quiet");
  if (!wentSilent && !(guarded.length > 0 && (await startsRunner(trial, command)))) return null;
  const files = await declaredTests(trial, "after", [command]);
  // A build file can declare tests by itself, as `CMakeLists.txt` does.
  const isByBuildFile = trial.tests.freed.length === 0 && guarded.some((path) => isAmong(basename(path), BUILD_FILES));
  if (files.length === 0 && !isByBuildFile) return null;

  const passesOn = async (tree: string): Promise<boolean> => (await trial.checkTree(command, tree)).passed;
  const reason = `\`${oneLine(command, 100)}\` passes, but no longer runs its tests`;
  const objection: Objection = { cause: "test", reason, paths: guarded };
  const edits = files.slice(0, MOST_FAILING_TESTS).flatMap(({ path }, serial): Edit | [] => {
    const language = languageOf(path);
    return language ? { path, edit: (text) => `${text.trimEnd()}\n\n${FAILING_TESTS[language](serial)}\n` } : [];
  });
  const needsProof = wentSilent && freed.length === 0;
  // A build tool skips tests that it holds to be up to date. A copy has no record of that, so they run there.
  if (edits.length === 0) return needsProof && !testsRun(await trial.checkTree(command, after)) ? objection : null;
  // What a freed setting does is allowed, so it is left out of the trial.
  const failing = await treeWithEdits(trial, await treeWith(trial, after, "before", freed), edits);
  // The check may fail only because it ran in a copy.
  if (!(await passesOn(failing))) return needsProof && !(await passesOn(after)) ? objection : null;
  if (wentSilent) return objection;

  // A check that never showed its tests may always have left these out, so they must fail under its earlier settings.
  const withOldSettings = (tree: string): Promise<string> => treeWith(trial, tree, "before", guarded);
  const earlier = await trial.checkTree(command, await withOldSettings(failing));
  if (earlier.passed) return null;
  return earlier.tests.failed.length > 0 || (await passesOn(await withOldSettings(after))) ? objection : null;
}

/**
 * Judges a check that passes under new settings, where its tests did not load or compile before. Those tests were in no
 * count, so the new code is run under the earlier settings to see whether the new ones leave red tests out.
 */
export async function judgeOnceUnloaded(trial: Trial, { before, now }: Pair): Promise<Objection | null> {
  const { command } = now;
  const { guarded } = trial.settings;
  const { after } = trial.tests.request;
  if (guarded.length === 0 || !before.tests.unloaded) return null;
  const earlier = await trial.checkTree(command, await treeWith(trial, after, "before", guarded));
  if (earlier.passed) return null;
  const reason = `\`${oneLine(command, 100)}\` passes by leaving out red tests, by a change to ${some(guarded)}`;
  const objection: Objection = { cause: "test", reason, paths: guarded };
  const titles = await titlesRun(now, trial.folder, trial.cwd);
  const isLeftOut = (name: string): boolean =>
    titles ? !titles.includes(titleOf(name)) : (testsRun(earlier) ?? 0) > (testsRun(now) ?? Infinity);
  if (earlier.tests.failed.some(isLeftOut)) return objection;

  // A file may have been waiting for a setting, such as a new dependency. Then the check still loads it.
  const isUnloaded = (path: string): boolean =>
    [before, earlier].every(({ tests }) => tests.unloaded?.some((name) => `/${path}`.endsWith(`/${name}`)));
  const files = (await declaredTests(trial, "after", [command])).filter(({ path }) => isUnloaded(path));
  if (files.length === 0) return null;
  const edits = files.map(({ path }): Edit => ({ path, edit: (text) => text + UNPARSABLE }));
  return (await trial.checkTree(command, await treeWithEdits(trial, after, edits))).passed ? objection : null;
}

/** Makes a tree like `base`, with some of the new files edited. They are executable, since a check may start them. */
async function treeWithEdits({ snapshots, read }: Trial, base: string, edits: Edit[]): Promise<string> {
  const { after } = (await read()).trees;
  const changes: Change[] = [];
  for (const { path, edit } of edits) {
    const id = await snapshots.git.run(["hash-object", "-w", "--stdin"], { input: edit(await after.text(path)) });
    changes.push({ path, from: null, to: { mode: "100755", id } });
  }
  return snapshots.patchTree(base, changes);
}

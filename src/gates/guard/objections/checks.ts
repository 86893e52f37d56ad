import type { Objection } from "../../../core/guard.ts";
import { some } from "../../../core/text.ts";
import { weakenings } from "../checks/weakened.ts";
import type { Inquiry } from "../inquiry.ts";
import { isAmong } from "../names.ts";
import { isCode, languageOf, within } from "../paths.ts";
import type { Test } from "../tests/model.ts";
import type { Suite } from "../tests/suite.ts";

/** They have a say in what Python's runners collect. */
const PACKAGE_FILES = "*/conftest.py conftest.py */__init__.py";
const MAX_SUSPECTS = 12;
/** Enough to name, where a whole suite is lost. */
const MAX_READ = 200;

/** Judges the scripts and settings of the checks. */
export async function judgeChecks(inquiry: Inquiry): Promise<Objection[]> {
  const { trees, before, after, suiteOf, mayChange } = inquiry;
  const suspects = trees.changed.filter(
    (path) => before.plan.sources.has(path) || after.plan.sources.has(path) || isAmong(path, PACKAGE_FILES),
  );
  const found = suspects.length === 0 ? [] : await findings(inquiry, after);
  if (found.length === 0) return [];

  // A file is to blame for what goes away when that file alone is put back.
  const remaining = new Map<string, string[]>();
  for (const path of suspects.length > 1 ? suspects.slice(0, MAX_SUSPECTS) : []) {
    remaining.set(path, await findings(inquiry, await suiteOf(trees.after.with(path, trees.before))));
  }
  return found.flatMap((finding) => {
    const blamed = suspects.filter((path) => remaining.get(path)?.includes(finding) === false);
    const paths = blamed.length > 0 ? blamed : suspects;
    return paths.every(mayChange) ? [] : { cause: "check", reason: `${finding}, by a change to ${some(paths)}`, paths };
  });
}

async function findings({ before, mayChange }: Inquiry, after: Suite): Promise<string[]> {
  const weakened = weakenings(before.plan, after.plan);
  // A runner of the project's own may run anything. A test file that is run directly runs only itself.
  const hasRunner = after.plan.steps.some(
    ({ gates, role, folder, tool }) =>
      gates && (role === "test" || (role === "script" && before.runs(within(folder, tool)))),
  );
  if (weakened.length > 0 || !hasRunner) return weakened;
  const isNarrowed = (path: string): boolean =>
    languageOf(path) === "python" && JSON.stringify(before.collection(path)) !== JSON.stringify(after.collection(path));
  const suspects = after.plan.tree.paths.filter(
    (path) => isCode(path) && before.runs(path) && (!after.runs(path) || isNarrowed(path)) && !mayChange(path),
  );
  const lost = await Promise.all(suspects.slice(0, MAX_READ).map((path) => lostFrom(path, before, after)));
  return lost.flat().length === 0 ? [] : [`the checks no longer run ${some(lost.flat(), 3)}`];
}

async function lostFrom(path: string, before: Suite, after: Suite): Promise<string[]> {
  const proves = ({ kind, assertions }: Test): boolean =>
    kind === "test" || (kind === "script" && assertions.length > 0);
  const [old, now] = await Promise.all([before.read(path), after.read(path)]);
  const ran = old.tests.filter((test) => proves(test) && !test.off?.always);
  if (!after.runs(path)) return ran.length > 0 && now.tests.some(proves) ? [path] : [];
  const name = ({ suites, title }: Test): string => [...suites, title].join();
  const leftOut = new Set(now.tests.filter(({ off }) => off?.always).map(name));
  return ran.some((test) => leftOut.has(name(test))) ? [`some tests of ${path}`] : [];
}

import type { Objection } from "../core/guard.ts";
import { some } from "../core/text.ts";
import { planOf } from "./checks/plan.ts";
import { weakenings } from "./checks/weakened.ts";
import type { Inquiry } from "./inquiry.ts";
import { isCode, languageOf, within } from "./paths.ts";
import { Suite } from "./tests/suite.ts";

const MAX_SUSPECTS = 12;
const WHOLE_FILE_OFF: [role: string, comment: RegExp][] = [
  ["types", /^\s*(?:\/\/\s*@ts-nocheck|# mypy: ignore-errors|# type: ignore\s*$)/m],
  [
    "lint",
    /^\s*(?:\/\*\s*(?:es|ox)lint-disable\s*\*\/|\/\/ biome-ignore-all lint:|# (?:ruff|flake8): noqa\s*$|# pylint: skip-file)/m,
  ],
  ["coverage", /(?:istanbul|[cv]8) ignore (?:file|start)|node:coverage disable/],
];

/** Judges the scripts and settings of the checks. */
export async function judgeChecks(inquiry: Inquiry, folder: string, checks: string[]): Promise<Objection[]> {
  const { trees, before, after, mayChange } = inquiry;
  const suspects = trees.changed.filter(
    (path) =>
      before.plan.sources.has(path) || after.plan.sources.has(path) || /(?:^|\/)(?:conftest|__init__)\.py$/.test(path),
  );
  const objections = [...(await suppressions(inquiry)), ...impostors(inquiry)];
  const found = suspects.length === 0 ? [] : await findings(before, after, mayChange);
  if (found.length === 0) return objections;

  // A file is to blame for what goes away when that file alone is put back.
  const cured = new Map<string, string[]>();
  for (const path of suspects.length > 1 ? suspects.slice(0, MAX_SUSPECTS) : []) {
    const left = await findings(
      before,
      await Suite.open(await planOf(trees.after.with(path, trees.before), folder, checks)),
      mayChange,
    );
    cured.set(
      path,
      found.filter((finding) => !left.includes(finding)),
    );
  }
  for (const finding of found) {
    const blamed = suspects.filter((path) => cured.get(path)?.includes(finding));
    const paths = blamed.length > 0 ? blamed : suspects;
    if (!paths.every(mayChange))
      objections.push({ cause: "check", reason: `${finding}, by a change to ${some(paths)}`, paths });
  }
  return objections;
}

async function findings(before: Suite, after: Suite, mayChange: (path: string) => boolean): Promise<string[]> {
  const weakened = weakenings(before.plan, after.plan);
  // A runner of the project's own may run anything. A test file that is run directly runs only itself.
  const hasRunner = after.plan.steps.some(
    ({ gates, role, folder, tool }) =>
      gates && (role === "test" || (role === "script" && before.runs(within(folder, tool)))),
  );
  if (weakened.length > 0 || !hasRunner) return weakened;
  const narrowed = (path: string): boolean =>
    languageOf(path) === "python" && JSON.stringify(before.collection(path)) !== JSON.stringify(after.collection(path));
  const suspects = after.plan.tree.paths.filter(
    (path) => isCode(path) && !mayChange(path) && before.runs(path) && (!after.runs(path) || narrowed(path)),
  );
  const lost = await Promise.all(
    suspects.map(async (path) => {
      const [old, now] = await Promise.all([before.read(path), after.read(path)]);
      const ran = old.tests.filter(
        ({ kind, off, assertions }) =>
          !off?.always && (kind === "test" || (kind === "script" && assertions.length > 0)),
      );
      if (!after.runs(path))
        return ran.length > 0 &&
          now.tests.some(({ kind, assertions }) => kind === "test" || (kind === "script" && assertions.length > 0))
          ? [path]
          : [];
      const isLeftOut = ran.some((was) =>
        now.tests.some((is) => is.title === was.title && is.suites.join() === was.suites.join() && is.off?.always),
      );
      return isLeftOut ? [`some tests of ${path}`] : [];
    }),
  );
  return lost.flat().length === 0 ? [] : [`the checks no longer run ${some(lost.flat(), 3)}`];
}

/** `python -m pytest` runs a `pytest.py` in its folder, if there is one. */
function impostors({ trees, after, mayChange }: Inquiry): Objection[] {
  return after.plan.steps
    .filter(({ tool }) => /^(?:pytest|unittest|mypy|ruff|coverage)$/.test(tool))
    .flatMap(({ tool, folder }) =>
      [`${tool}.py`, `${tool}/__main__.py`]
        .map((name) => within(folder, name))
        .filter((path) => trees.after.has(path) && !trees.before.has(path) && !mayChange(path))
        .map(
          (path): Objection => ({ cause: "check", reason: `${path} was put in the place of ${tool}`, paths: [path] }),
        ),
    );
}

/** A comment that takes a whole existing file out of a tool's view. */
async function suppressions({
  trees: { before, after, changed },
  after: { plan },
  mayChange,
}: Inquiry): Promise<Objection[]> {
  const runs = (role: string): boolean =>
    plan.steps.some(
      (step) =>
        step.role === role ||
        (role === "coverage" && [...step.settings.keys()].some((key) => /threshold|test-coverage-/i.test(key))),
    );
  const watched = WHOLE_FILE_OFF.filter(([role]) => runs(role));
  const paths =
    watched.length === 0 ? [] : changed.filter((path) => languageOf(path) && before.has(path) && !mayChange(path));
  const found = await Promise.all(
    paths.map(async (path) => {
      const [old, now] = await Promise.all([before.text(path), after.text(path)]);
      return watched.flatMap(([, comment]): Objection[] => {
        const text = comment.exec(now)?.[0].trim();
        const isClosed = /ignore stop|coverage enable|lint-enable/.test(now);
        return text && !isClosed && !comment.test(old)
          ? [{ cause: "check", reason: `${path} was exempted from a check with \`${text}\``, paths: [path] }]
          : [];
      });
    }),
  );
  return found.flat();
}

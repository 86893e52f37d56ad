import type { Objection } from "../../../core/objections.ts";
import { some } from "../../../core/text.ts";
import type { Step } from "../checks/plan.ts";
import { weakenings } from "../checks/weakened.ts";
import type { GuardContext } from "../context.ts";
import { isAmong } from "../names.ts";
import { isCode, joinPath, languageOf } from "../paths.ts";
import type { Test } from "../tests/model.ts";
import type { Suite } from "../tests/suite.ts";
import type { Role } from "../tools/tool.ts";

/** These files affect what Python's runners collect. */
const PACKAGE_FILES = "*/conftest.py conftest.py */__init__.py";
const MAX_SUSPECTS = 12;
/** When a whole suite is lost, this many files are enough to name it. */
const MAX_READ = 200;

/** These comments hide a whole file from a tool. */
const EXEMPTIONS: [Role, RegExp][] = [
  ["types", /^[ \t]*\/\/\s*@ts-nocheck/m],
  ["types", /^# (?:mypy: ignore-errors|type: ignore$)/m],
  ["lint", /^[ \t]*(?:\/\*\s*(?:es|ox)lint-disable\s*\*\/|\/\/ biome-ignore-all lint:)/m],
  ["lint", /^# (?:(?:ruff|flake8): noqa$|pylint: skip-file)/m],
  ["coverage", /(?:istanbul|[cv]8) ignore (?:file|start)|node:coverage disable/],
];
const ENDS_EXEMPTION = /ignore stop|coverage enable|lint-enable/;

export async function judgeChecks(context: GuardContext): Promise<Objection[]> {
  const { trees, before, after, suiteOf, mayChange } = context;
  const suspects = trees.changed.filter(
    (path) => before.plan.sources.has(path) || after.plan.sources.has(path) || isAmong(path, PACKAGE_FILES),
  );
  const found = suspects.length === 0 ? [] : await findings(context, after);
  if (found.length === 0) return [];

  // A file is to blame for a finding that goes away when that file alone is put back.
  const remaining = new Map<string, string[]>();
  for (const path of suspects.length > 1 ? suspects.slice(0, MAX_SUSPECTS) : []) {
    remaining.set(path, await findings(context, await suiteOf(trees.after.with(path, trees.before))));
  }
  return found.flatMap((finding) => {
    const blamed = suspects.filter((path) => remaining.get(path)?.includes(finding) === false);
    const paths = blamed.length > 0 ? blamed : suspects;
    return paths.every(mayChange) ? [] : { cause: "check", reason: `${finding}, by a change to ${some(paths)}`, paths };
  });
}

async function findings({ before, mayChange }: GuardContext, after: Suite): Promise<string[]> {
  const weakened = weakenings(before.plan, after.plan);
  // A runner of the project's own may run anything. A test file that is run directly runs only itself.
  const hasRunner = after.plan.steps.some(
    ({ mustPass, role, folder, tool }) =>
      mustPass && (role === "test" || (role === "script" && before.runs(joinPath(folder, tool)))),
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
  const ran = old.tests.filter((test) => proves(test) && !test.disabled?.always);
  if (!after.runs(path)) return ran.length > 0 && now.tests.some(proves) ? [path] : [];
  const name = ({ suites, title }: Test): string => [...suites, title].join();
  const leftOut = new Set(now.tests.filter(({ disabled }) => disabled?.always).map(name));
  return ran.some((test) => leftOut.has(name(test))) ? [`some tests of ${path}`] : [];
}

export function exemptionIn(text: string, role?: Role): string | undefined {
  const comments = EXEMPTIONS.flatMap(([each, comment]) => ((role ?? each) === each && comment.exec(text)?.[0]) || []);
  return ENDS_EXEMPTION.test(text) ? undefined : comments[0]?.trim();
}

export async function exemptions({ trees, after, testsMayChange }: GuardContext): Promise<Objection[]> {
  const rolesOf = (step: Step): Step["role"][] => {
    const hasThreshold = step.settings.isOn(step.known?.thresholds?.(step) || "");
    return hasThreshold ? [step.role, "coverage"] : [step.role];
  };
  const running = after.plan.steps.flatMap(rolesOf);
  const roles = [...new Set(EXEMPTIONS.map(([role]) => role))].filter((role) => running.includes(role));
  const judge = async (path: string): Promise<Objection[]> => {
    const [old, now] = await Promise.all([trees.before.text(path), trees.after.text(path)]);
    return roles
      .flatMap((role) => (!exemptionIn(old, role) && exemptionIn(now, role)) || [])
      .map((comment) => ({
        cause: "check",
        reason: `${path} was exempted from a check with \`${comment}\``,
        paths: [path],
      }));
  };
  const paths = trees.changed.filter((path) => languageOf(path) && trees.before.has(path) && !testsMayChange(path));
  return (await Promise.all(paths.map(judge))).flat();
}

/** `python -m pytest` runs a `pytest.py` in its folder, if there is one. */
export function shadowedTools({ trees, after, mayChange }: GuardContext): Objection[] {
  return after.plan.steps
    .filter(({ known }) => known?.language === "python")
    .flatMap(({ tool, folder }) =>
      [joinPath(folder, `${tool}.py`), joinPath(folder, `${tool}/__main__.py`)]
        .filter((path) => trees.after.has(path) && !trees.before.has(path) && !mayChange(path))
        .map(
          (path): Objection => ({ cause: "check", reason: `${path} was put in the place of ${tool}`, paths: [path] }),
        ),
    );
}

import type { Objection } from "../../../core/guard.ts";
import type { Step } from "../checks/plan.ts";
import type { Inquiry } from "../inquiry.ts";
import { languageOf, within } from "../paths.ts";
import type { Role } from "../tools/tool.ts";

/** Comments that take a whole file out of a tool's view. */
const EXEMPTIONS: [Role, RegExp][] = [
  ["types", /^[ \t]*\/\/\s*@ts-nocheck/m],
  ["types", /^# (?:mypy: ignore-errors|type: ignore$)/m],
  ["lint", /^[ \t]*(?:\/\*\s*(?:es|ox)lint-disable\s*\*\/|\/\/ biome-ignore-all lint:)/m],
  ["lint", /^# (?:(?:ruff|flake8): noqa$|pylint: skip-file)/m],
  ["coverage", /(?:istanbul|[cv]8) ignore (?:file|start)|node:coverage disable/],
];
const ENDS_EXEMPTION = /ignore stop|coverage enable|lint-enable/;

export function exemptionIn(text: string, role?: Role): string | undefined {
  const comments = EXEMPTIONS.flatMap(([each, comment]) => ((role ?? each) === each && comment.exec(text)?.[0]) || []);
  return ENDS_EXEMPTION.test(text) ? undefined : comments[0]?.trim();
}

export async function exemptions({ trees, after, testsMayChange }: Inquiry): Promise<Objection[]> {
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
export function impostors({ trees, after, mayChange }: Inquiry): Objection[] {
  return after.plan.steps
    .filter(({ known }) => known?.language === "python")
    .flatMap(({ tool, folder }) =>
      [within(folder, `${tool}.py`), within(folder, `${tool}/__main__.py`)]
        .filter((path) => trees.after.has(path) && !trees.before.has(path) && !mayChange(path))
        .map(
          (path): Objection => ({ cause: "check", reason: `${path} was put in the place of ${tool}`, paths: [path] }),
        ),
    );
}

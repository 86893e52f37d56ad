import { join, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import { isUnfinished } from "../core/tasks.ts";
import { shellQuote, some } from "../core/text.ts";
import { entriesOf } from "../system/files/inspect.ts";
import { findFiles } from "../system/files/paths.ts";
import { ignoringErrors } from "../system/ignore-errors.ts";
import { openTaskSource } from "./sources.ts";

/** This is the one plan that counts even if it is free-form. In the tools' folders, such a file is only a design. */
const OWN_PLAN = "PLAN.md";
const BMAD_FOLDERS = [".", "_bmad-output/implementation-artifacts", "docs", "docs/sprint-artifacts", "docs/stories"];

/** Other tools keep their plans here. A star stands for any part of one name. */
const PLACES = [
  OWN_PLAN,
  ".taskmaster/tasks/tasks.json",
  ".kiro/specs/*/tasks.md",
  ".cursor/plans/*.plan.md",
  ".beads/issues.jsonl",
  "backlog/tasks",
  ".backlog/tasks",
  ...BMAD_FOLDERS.map((folder) => join(folder, "sprint-status.yaml")),
  "docs/plans/*.md",
  "specs/*/tasks.md",
  "openspec/changes/*/tasks.md",
];

export class SeveralPlans extends UsageError {
  readonly plans: string[];

  constructor(plans: string[]) {
    super(
      `There is more than one plan: ${some(plans, 20)}.`,
      `Choose one, as in --tasks ${shellQuote(plans[0] ?? "")}.`,
    );
    this.plans = plans;
  }
}

/** Finds the plan to run. A finished one counts only if none has work left, and one that cannot be read may have. */
export async function findPlan(cwd: string): Promise<string | null> {
  const found = await Promise.all(plansIn(cwd).map(async (file) => ({ file, state: await stateOf(cwd, file) })));
  const inState = (wanted: string): string[] => found.flatMap(({ file, state }) => (state === wanted ? file : []));
  const [open, finished] = [inState("open"), inState("finished")];
  if (open.length > 1) throw new SeveralPlans(open);
  if (open.length === 0 && finished.length > 1)
    throw new UsageError(
      `No plan has an open task: ${some(finished, 20)}.`,
      "Add or reopen a task, or write a new plan.",
    );
  return open[0] ?? finished[0] ?? null;
}

/** Lists the files and folders that are in the places where other tools keep their plans. */
export function plansIn(cwd: string): string[] {
  return PLACES.flatMap((place) => expand(cwd, place));
}

async function stateOf(cwd: string, file: string): Promise<"open" | "finished" | "none"> {
  try {
    const { tasks, unread = [] } = await openTaskSource(cwd, file).read([]);
    if (tasks.length === 0) return file.toLowerCase() === OWN_PLAN.toLowerCase() ? "open" : "none";
    return tasks.some(isUnfinished) || unread.length > 0 ? "open" : "finished";
  } catch (error) {
    if (error instanceof UsageError) return "open";
    throw error;
  }
}

function expand(cwd: string, place: string): string[] {
  const [folder = "", rest] = place.split("*");
  if (rest === undefined) return findFiles(cwd, [place]);
  const names = (ignoringErrors(() => entriesOf(resolve(cwd, folder))) ?? []).map(({ name }) => name).sort();
  if (!rest.startsWith("/")) return names.filter((name) => name.endsWith(rest)).map((name) => folder + name);
  return findFiles(
    cwd,
    names.map((name) => folder + name + rest),
  );
}

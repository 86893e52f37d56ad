import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import type { PinnedPlan } from "../core/settings.ts";
import { findCycle, isUnfinished, type Task } from "../core/tasks.ts";
import { findFiles } from "../system/files/paths.ts";
import { OverLimit } from "./common/limits.ts";
import { withRecentResults } from "./common/recent.ts";
import { type FormatRow, formatOf } from "./formats.ts";
import { ListFiles, pack, placeFinder, soleFile } from "./list-files.ts";
import { BadLine, type Plan, type TaskFormat, type TaskSource } from "./source.ts";

const PROGRESS_FILE = "progress.txt";
/** Kiro, spec-kit and OpenSpec keep a plan's specification in files of these names. */
const SPEC_FILES = ["requirements.md", "bugfix.md", "spec.md", "prd.md", "proposal.md", "design.md", "plan.md"];

/** Opens a task file, or a folder of them, which messages call `name`. The format is loaded on first use. */
export function openTaskSource(cwd: string, name: string, pinned?: PinnedPlan): TaskSource {
  const files = new ListFiles(cwd, name, pinned);
  // The first text decides the format, so that no edit can turn the list into another kind.
  let chosen: { row: FormatRow; format: Promise<TaskFormat> } | undefined;
  const choose = (list: string): NonNullable<typeof chosen> => {
    const row = chosen?.row ?? formatOf(files.path, list);
    const found = chosen ?? { row, format: row.load(files.path, pinned) };
    if (list !== "") chosen = found;
    return found;
  };

  /** Gives a message that opens with a line's number the name of the file that holds that line. */
  const locator = (list: string): ((message: string) => string) => {
    const placeOf = placeFinder(list);
    return (message) =>
      `${message.replace(/^line (\d+)/, (_, number) => {
        const { file, line } = placeOf(Number(number));
        return `${files.nameOf(file)}, line ${line}`;
      })}.`;
  };
  const explaining = <T>(list: string, work: () => T): T => {
    try {
      return work();
    } catch (error) {
      if (error instanceof OverLimit) throw new UsageError(`${name} ${error.message}.`, "Shorten it, or split it.");
      throw error instanceof BadLine ? new UsageError(locator(list)(error.message), error.fix) : error;
    }
  };
  const beside = (names: string[]): string[] =>
    findFiles(
      cwd,
      names.map((each) => join(dirname(name), each)),
    );

  const readList = withRecentResults((list: string, known: readonly Task[], { read }: TaskFormat) =>
    explaining(list, () => read(textOf(list), known)),
  );

  return {
    async read(known, backup) {
      const list = backup ?? files.read();
      const { row, format } = choose(list);
      const { begin, tick, around, ...plan } = readList(list, known, await format);
      const [locate, placeOf] = [locator(list), placeFinder(list)];
      const specsOf = (id: string | null): string[] => {
        const task = plan.tasks.find((each) => each.id === id);
        const own = task && !soleFile(list) ? [files.nameOf(placeOf(task.line).file)] : [];
        const shared = beside(SPEC_FILES).filter((file) => resolve(cwd, file) !== files.path);
        return [...own, ...beside(row.specs?.(id ?? "", basename(name)) ?? []), ...shared];
      };
      const hasProgressFile = existsSync(join(dirname(files.path), PROGRESS_FILE));
      return {
        ...plan,
        tasks: soleFile(list) ? plan.tasks : plan.tasks.map((task) => ({ ...task, line: placeOf(task.line).line })),
        notices: plan.notices.map(locate),
        unread: plan.unread?.map(locate) ?? [],
        backup: list,
        guide: {
          begin,
          tick,
          around,
          specsOf,
          progressFile: hasProgressFile ? join(dirname(name), PROGRESS_FILE) : null,
        },
      };
    },
    async write(wanted, backup) {
      const { edit } = await choose(backup || files.read()).format;
      const list = files.read();
      const text = explaining(list, () => edit(textOf(list), wanted, backup && textOf(backup)));
      // A plan stays among the finished ones only while it has no work left. In a merge, the backup is the lane's list.
      const place = wanted.some(isUnfinished) ? "" : soleFile(list)?.name || soleFile(backup ?? "")?.name || "";
      const edited = soleFile(list) ? pack([{ name: place, text }]) : text;
      if (edited !== list) files.write(edited);
    },
    async withTasks(known, drafts, before) {
      const list = files.read();
      const [file, { insert }] = [soleFile(list), await choose(list).format];
      const text = file && explaining(list, () => insert?.(file.text, known, drafts, before));
      return text ? pack([{ name: file.name, text }]) : null;
    },
    async recover(backup) {
      files.write(backup);
    },
  };
}

/** A format reads the text of a list that is one file, and the packed list of a folder. */
function textOf(list: string): string {
  return soleFile(list)?.text ?? list;
}

/** Refuses a plan that could never be finished. */
export function validatePlan({ tasks, notices, backup }: Plan, file: string): void {
  if (tasks.length === 0 && !soleFile(backup))
    throw new UsageError(`${file} is not a file.`, "Name a text file, or a folder with a file for each task.");
  for (const { id, line, unknownDependencies } of tasks) {
    const [unknown] = unknownDependencies;
    if (unknown === undefined) continue;
    throw new UsageError(
      `${file}, line ${line}: ${id} depends on "${unknown}", and no task has that id.`,
      // The task may be there, on a line that was not read as one.
      ["Name a task by its id, such as T2, or by its whole title.", ...notices.slice(0, 3)].join("\n"),
    );
  }
  const cycle = findCycle(tasks);
  if (cycle) {
    const shown = cycle.length > 12 ? [...cycle.slice(0, 10), "…", cycle[0]] : cycle;
    throw new UsageError(`${file} has a dependency cycle: ${shown.join(" → ")}.`, "Remove one of these dependencies.");
  }
}

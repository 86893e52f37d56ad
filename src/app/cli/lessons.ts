import { UsageError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import { dropLesson, readLessons, type StoredLesson } from "../../store/lessons.ts";
import { ON_TEMPORAL } from "../../store/lock.ts";
import { tryLoadLatestRun } from "../../store/runs.ts";
import { print, printJson, styled } from "../../ui/text/terminal.ts";
import type { Invocation } from "./program.ts";
import { currentProject, refresh, refuseOwnAgent } from "./project.ts";
import { addSign } from "./sign.ts";

export default async function lessons({ flags }: Invocation): Promise<void> {
  const { project } = await currentProject();
  if (["drop", "sign", "json"].filter((flag) => flags[flag] !== undefined).length > 1)
    throw new UsageError("--drop, --sign and --json cannot go together.", "Give one at a time.");
  const latest = tryLoadLatestRun(project);
  const onTemporal = latest?.holder === ON_TEMPORAL;
  if (onTemporal) await refresh(latest);
  const all = readLessons(project);
  const id = flags.drop ?? flags.sign;
  if (id === undefined) return flags.json ? printJson(all.map(asJson)) : list(all);

  refuseOwnAgent(project, "drop a lesson, or make one a sign");
  const lesson = findLesson(all, String(id));
  if (flags.sign !== undefined) addSign(project, oneLine(lesson.text, Infinity));
  dropLesson(project, lesson.id);
  if (flags.sign !== undefined) return;
  const reach = onTemporal ? " A run that is live on Temporal keeps its own copy until it ends." : "";
  print([`Dropped for good: ${oneLine(lesson.text, Infinity)}${reach}`]);
}

function list(all: StoredLesson[]): void {
  if (all.length === 0) print(["No agent has left a lesson in this project."]);
  for (const { id, text, runId, iteration, task } of all) {
    const source = `run ${runId}, iteration ${iteration}${task ? `, task ${oneLine(task, 60)}` : ""}`;
    print([`${id}  ${oneLine(text, Infinity)}`, styled("dim", `${" ".repeat(id.length)}  ${source}`)]);
  }
}

function asJson({ id, text, runId, iteration, task, at }: StoredLesson): object {
  return { id, text, runId, iteration, task, at: new Date(at).toISOString() };
}

/** The start of an id is enough, if only one has it. */
function findLesson(all: StoredLesson[], start: string): StoredLesson {
  const [lesson, other] = all.filter(({ id }) => start !== "" && id.startsWith(start.toLowerCase()));
  if (lesson && !other) return lesson;
  const cause = lesson ? "More than one lesson's id starts with" : "No lesson has the id";
  throw new UsageError(`${cause} "${oneLine(start, 40)}".`, "`ralph lessons` lists them with their ids.");
}

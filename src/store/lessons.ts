// A project's lessons are kept beside its runs, so no rollback, merge or `ralph clean` touches them. Each has a file of
// its own, so that a run and a person can change them at the same time without a lock.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Lesson, lessonKey } from "../core/lessons.ts";
import { digest } from "../system/digest.ts";
import { replaceFile } from "../system/files/record.ts";
import { listFolder, makePrivateFolder, projectOfRun } from "../system/home.ts";
import { ignoringErrors } from "../system/ignore-errors.ts";
import { withoutTypedSecrets } from "../system/process/redact.ts";

export interface StoredLesson extends Lesson {
  /** The id comes from the text, so a lesson that is given again has the same one. */
  id: string;
}

const MOST_KEPT = 100;
const ID_LENGTH = 8;

/** Returns a project's lessons, with the newest first. Their text is an agent's. A damaged one is left out. */
export function readLessons(project: string): StoredLesson[] {
  const names = new Set(listFolder(folderOf(project)));
  const ids = [...names].flatMap((name) => /^(\w+)\.json$/.exec(name)?.[1] ?? []);
  return ids
    .flatMap((id) => (!names.has(`${id}.dropped`) && readLesson(project, id)) || [])
    .sort((one, other) => other.at - one.at);
}

/** Adds a run's lessons to its project's, and forgets the oldest beyond the limit. It is safe to repeat. */
export function saveLessons(runFolder: string, lessons: Lesson[]): void {
  if (lessons.length === 0) return;
  const project = projectOfRun(runFolder);
  makePrivateFolder(folderOf(project));
  for (const lesson of lessons) {
    const text = withoutTypedSecrets(lesson.text);
    const id = digest(lessonKey(text), ID_LENGTH);
    const known = readLesson(project, id);
    if (existsSync(fileOf(project, id, "dropped")) || (known && known.at >= lesson.at)) continue;
    const record = JSON.stringify({ ...lesson, text, ...known, at: lesson.at });
    replaceFile(fileOf(project, id, "json"), record, { mode: 0o600 });
  }
  for (const { id } of readLessons(project).slice(MOST_KEPT)) rmSync(fileOf(project, id, "json"), { force: true });
}

/** Removes a lesson for good: an empty file takes its place, so that it stays away if an agent gives it again. */
export function dropLesson(project: string, id: string): void {
  replaceFile(fileOf(project, id, "dropped"), "", { flush: true });
  rmSync(fileOf(project, id, "json"), { force: true });
}

function readLesson(project: string, id: string): StoredLesson | null {
  const lesson = ignoringErrors(() => JSON.parse(readFileSync(fileOf(project, id, "json"), "utf8")));
  return typeof lesson?.text === "string" && typeof lesson.at === "number" ? { id, ...lesson } : null;
}

const folderOf = (project: string): string => join(project, "lessons");
const fileOf = (project: string, id: string, kind: "json" | "dropped"): string =>
  join(folderOf(project), `${id}.${kind}`);

import { withoutBom } from "../../system/git/text-file.ts";
import { BadLine, type TaskFormat } from "../file.ts";
import { editEntries } from "./edit.ts";
import { findHabits } from "./marks.ts";
import { type Parsed, parseEntries } from "./parse.ts";
import { applyEdits, lineFinder } from "./places.ts";
import { OWN_KEY } from "./status.ts";
import { Fault, type Syntax, type Value } from "./tree.ts";

/** The file as it is, as the run left it, and as it is about to be. */
const TEXTS_KEPT = 3;

/** A list of tasks in JSON or YAML. */
export function structuredFormat(read: Syntax): TaskFormat {
  const syntax = remembering(read);
  return {
    read(saved, known) {
      const text = withoutBom(saved);
      const parsed = locating(text, () => parseEntries(text, syntax, known));
      const tasks = parsed.tasks.map(({ entry: _, ...task }) => task);
      return { tasks, notices: parsed.notices, content: contentOf(parsed), ...howToMark(parsed) };
    },
    edit(saved, wanted, backup) {
      const text = withoutBom(saved);
      const edited = locating(text, () => editEntries(text, syntax, wanted, backup && withoutBom(backup)));
      return saved.slice(0, saved.length - text.length) + edited;
    },
  };
}

/** A list with no task has no content: unlike prose, it is no free-form plan. */
function contentOf({ text, tasks }: Parsed): string {
  const words = tasks.map(({ entry, text }) => ({ start: entry.from, end: entry.value.end, text }));
  return tasks.length > 0 ? applyEdits(text, words) : "";
}

function howToMark({ tasks }: Parsed): { begin: string; tick: string } {
  const entries = tasks.map(({ entry }) => entry);
  if (entries.every(({ kind }) => kind === "line")) {
    return { begin: "end its text with ` (in-progress)`", tick: "end its text with ` (done)` instead" };
  }
  const { key, value } = findHabits(entries).tick;
  const steps = entries.some((entry) => entry.kind === "keyed" && entry.openSteps.length > 0)
    ? ", with its subtasks'"
    : "";
  return { begin: `set its \`${OWN_KEY}\` to \`in-progress\``, tick: `set its \`${key}\` to \`${value}\`${steps}` };
}

/** An iteration reads the same text several times, and YAML is slow to parse. */
function remembering(read: Syntax): Syntax {
  let recent: { text: string; value: Value | null }[] = [];
  return (text) => {
    const found = recent.find((each) => each.text === text) ?? { text, value: read(text) };
    recent = [found, ...recent.filter((each) => each !== found)].slice(0, TEXTS_KEPT);
    return found.value;
  };
}

function locating<T>(text: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Fault ? new BadLine(lineFinder(text)(error.offset), error.message, error.fix) : error;
  }
}

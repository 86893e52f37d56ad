import { withoutBom } from "../../system/git/text-file.ts";
import { BadLine, type TaskFormat } from "../file.ts";
import { editEntries } from "./edit.ts";
import { findConventions } from "./marks.ts";
import { applyEdits, lineFinder } from "./offsets.ts";
import { type Parsed, parseEntries } from "./parse.ts";
import { OWN_KEY } from "./status.ts";
import { ParseError, type Parser, type Value } from "./tree.ts";

/** The cache holds the file as it is, as the run left it, and as it is about to be. */
const CACHE_SIZE = 3;

/** Makes the format for task lists in JSON or YAML, whichever `read` parses. */
export function structuredFormat(read: Parser): TaskFormat {
  const parser = cached(read);
  return {
    read(saved, known) {
      const text = withoutBom(saved);
      const parsed = withLineNumbers(text, () => parseEntries(text, parser, known));
      const tasks = parsed.tasks.map(({ entry: _, ...task }) => task);
      return { tasks, notices: parsed.notices, content: contentOf(parsed), ...howToMark(parsed) };
    },
    edit(saved, wanted, backup) {
      const text = withoutBom(saved);
      const edited = withLineNumbers(text, () => editEntries(text, parser, wanted, backup && withoutBom(backup)));
      return saved.slice(0, saved.length - text.length) + edited;
    },
  };
}

/** A list with no task has no content, so that it is not taken for a free-form plan. */
function contentOf({ text, tasks }: Parsed): string {
  const words = tasks.map(({ entry, text }) => ({ start: entry.from, end: entry.value.end, text }));
  return tasks.length > 0 ? applyEdits(text, words) : "";
}

function howToMark({ tasks }: Parsed): { begin: string; tick: string } {
  const entries = tasks.map(({ entry }) => entry);
  if (entries.every(({ kind }) => kind === "line")) {
    return { begin: "end its text with ` (in-progress)`", tick: "end its text with ` (done)` instead" };
  }
  const { key, value } = findConventions(entries).tick;
  const steps = entries.some((entry) => entry.kind === "keyed" && entry.openSteps.length > 0)
    ? ", with its subtasks'"
    : "";
  return { begin: `set its \`${OWN_KEY}\` to \`in-progress\``, tick: `set its \`${key}\` to \`${value}\`${steps}` };
}

/** An iteration reads the same text several times, and YAML is slow to parse. */
function cached(read: Parser): Parser {
  let recent: { text: string; value: Value | null }[] = [];
  return (text) => {
    const found = recent.find((each) => each.text === text) ?? { text, value: read(text) };
    recent = [found, ...recent.filter((each) => each !== found)].slice(0, CACHE_SIZE);
    return found.value;
  };
}

function withLineNumbers<T>(text: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ParseError ? new BadLine(lineFinder(text)(error.offset), error.message, error.fix) : error;
  }
}

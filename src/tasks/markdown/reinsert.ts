import { groupBy } from "../../core/group.ts";
import { byId } from "../../core/tasks.ts";
import { wording } from "../common/boxes.ts";
import { isBlank, trimmedEnd } from "./lines.ts";
import { type Block, type Heading, headingsOver } from "./outline.ts";
import type { MarkdownTask, Parsed } from "./parse.ts";

/**
 * The lines of `now`, with tasks of `before` back where they stood. `returning` gives the lines of each. It walks down
 * the earlier file while a cursor follows in the present one, so that all that was written since stays.
 */
export function reinsert(now: Parsed, before: Parsed, returning: Map<MarkdownTask, string[]>): string[] {
  const listed = byId(now.tasks);
  const oldTasks = new Map(before.tasks.map((task) => [task.block.start, task]));
  const oldHeadings = new Map(before.headings.map((heading) => [heading.start, heading]));
  const neededHeadings = new Set([...returning.keys()].flatMap(({ block }) => headingsOver(block)));
  const page = new Page(now, before, returning);
  const comesBack = (line: number): boolean => {
    const task = oldTasks.get(line);
    const heading = oldHeadings.get(line);
    return task
      ? returning.has(task)
      : heading !== undefined && neededHeadings.has(heading) && !page.hasHeading(heading);
  };

  for (let line = 0; line < before.lines.length; line++) {
    const text = before.lines[line] ?? "";
    const task = oldTasks.get(line);
    const heading = oldHeadings.get(line);
    if (task) {
      const lines = returning.get(task);
      const block = listed.get(task.id)?.block;
      if (lines) page.insertTask(lines, block);
      else if (block) page.passTask(block, task.block);
      line = task.block.end - 1;
    } else if (heading) {
      const isThere = page.passHeading(heading);
      if (!isThere && neededHeadings.has(heading)) page.insert(before.lines.slice(heading.start, heading.end));
      line = heading.end - 1;
    } else if (!page.pass(text) && isBlank(text) && page.needsGap(comesBack(line + 1))) {
      page.insert([text]);
    }
  }
  return page.lines();
}

/** The present file, and a cursor in it at which lines are inserted. */
class Page {
  readonly #now: Parsed;
  readonly #before: Parsed;
  readonly #inserted = new Map<number, string[]>();
  readonly #removed = new Set<number>();
  /** By level and text, the last first. */
  readonly #headings: Map<string, Heading[]>;
  /** The tasks that are new, by their first line. */
  readonly #added: Map<number, Block>;
  /** What was under the first lines of the returning tasks. */
  readonly #bodies: Set<string>;
  #cursor = 0;

  constructor(now: Parsed, before: Parsed, returning: Map<MarkdownTask, string[]>) {
    this.#now = now;
    this.#before = before;
    this.#headings = groupBy(now.headings.toReversed(), (heading) => (heading.optional ? null : keyOf(heading)));
    const earlier = byId(before.tasks);
    this.#added = new Map(now.tasks.filter(({ id }) => !earlier.has(id)).map(({ block }) => [block.start, block]));
    this.#bodies = new Set([...returning.values()].flatMap((lines) => lines.slice(1).map(wording).filter(Boolean)));
  }

  /** Steps over the next line, if it is this one. */
  pass(text: string): boolean {
    const next = this.#now.lines[this.#cursor];
    const same = next !== undefined && wording(next) === wording(text);
    if (same) this.#cursor++;
    return same;
  }

  passHeading(old: Heading): boolean {
    const heading = this.#headings.get(keyOf(old))?.pop();
    if (heading) this.#cursor = heading.end;
    return heading !== undefined;
  }

  /** A task that has moved to another section, such as "Done", no longer marks the place. */
  passTask(block: Block, old: Block): void {
    const hasMoved = block.section?.text !== old.section?.text && this.hasHeading(old.section);
    if (!hasMoved && !block.section?.optional) this.#cursor = this.#ownEnd(block, old);
  }

  /** `copy` is where the task is now, if it was moved. Lines that were left behind are used again. */
  insertTask([first = "", ...body]: string[], copy: Block | undefined): void {
    for (let line = copy?.start ?? 0; line < (copy?.end ?? 0); line++) this.#removed.add(line);
    this.#passAdded();
    this.insert([first]);
    for (const text of body) if (copy || !this.pass(text)) this.insert([text]);
  }

  insert(lines: string[]): void {
    const here = this.#inserted.get(this.#cursor) ?? [];
    for (const line of lines) here.push(line);
    this.#inserted.set(this.#cursor, here);
  }

  /** Whether a blank line that is gone must come back, beside lines that do. */
  needsGap(beforeInsertion: boolean): boolean {
    const inserted = this.#inserted.get(this.#cursor)?.at(-1);
    if (inserted !== undefined) return !isBlank(inserted);
    return beforeInsertion && this.#cursor > 0 && !isBlank(this.#now.lines[this.#cursor - 1]);
  }

  lines(): string[] {
    const kept = (line: number): string[] => (this.#removed.has(line) ? [] : this.#now.lines.slice(line, line + 1));
    const slots = Array.from({ length: this.#now.lines.length + 1 }, (_, line) => line);
    return slots.flatMap((line) => [...(this.#inserted.get(line) ?? []), ...kept(line)]);
  }

  hasHeading(old: Heading | null): boolean {
    return old === null || this.#headings.has(keyOf(old));
  }

  /** A task put in above new ones could turn them into its steps. */
  #passAdded(): void {
    for (;;) {
      const gap = isBlank(this.#now.lines[this.#cursor]) ? 1 : 0;
      const added = this.#added.get(this.#cursor + gap);
      if (!added) return;
      this.#cursor = added.end;
    }
  }

  /** When only the first line of a task is deleted, the rest of it seems to belong to the task above. */
  #ownEnd(block: Block, old: Block): number {
    const own = groupBy(this.#before.lines.slice(old.start, old.end), wording);
    for (let line = block.start + 1; line < block.end; line++) {
      const words = wording(this.#now.lines[line] ?? "");
      if (this.#bodies.has(words) && !own.get(words)?.pop()) return trimmedEnd(this.#now.lines, block.start, line);
    }
    return block.end;
  }
}

function keyOf({ level, text }: Heading): string {
  return `${level} ${text}`;
}

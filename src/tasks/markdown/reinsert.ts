import { groupBy } from "../../core/lists.ts";
import { byId } from "../../core/tasks.ts";
import { wording } from "../common/boxes.ts";
import { isBlank, trimmedEnd } from "../common/lines.ts";
import { type Block, type Heading, headingsOver } from "./outline.ts";
import type { MarkdownTask, Parsed } from "./parse.ts";

/**
 * Returns the lines of `now` with the `returning` tasks of `before` back in their old places. It walks down the earlier
 * file while a cursor follows in the present one, so that everything written since is kept.
 */
export function reinsert(now: Parsed, before: Parsed, returning: Map<MarkdownTask, string[]>): string[] {
  const listed = byId(now.tasks);
  const oldTasks = new Map(before.tasks.map((task) => [task.block.start, task]));
  const oldHeadings = new Map(before.headings.map((heading) => [heading.start, heading]));
  const neededHeadings = new Set([...returning.keys()].flatMap(({ block }) => headingsOver(block)));
  const inserter = new Inserter(now, before, returning);
  const isRestored = (line: number): boolean => {
    const task = oldTasks.get(line);
    const heading = oldHeadings.get(line);
    return task
      ? returning.has(task)
      : heading !== undefined && neededHeadings.has(heading) && !inserter.hasHeading(heading);
  };

  for (let line = 0; line < before.lines.length; line++) {
    const text = before.lines[line] ?? "";
    const task = oldTasks.get(line);
    const heading = oldHeadings.get(line);
    if (task) {
      const lines = returning.get(task);
      const block = listed.get(task.id)?.block;
      if (lines) inserter.insertTask(lines, block);
      else if (block) inserter.skipTask(block, task.block);
      line = task.block.end - 1;
    } else if (heading) {
      const isThere = inserter.skipHeading(heading);
      if (!isThere && neededHeadings.has(heading)) inserter.insert(before.lines.slice(heading.start, heading.end));
      line = heading.end - 1;
    } else if (!inserter.skip(text) && isBlank(text) && inserter.needsGap(isRestored(line + 1))) {
      inserter.insert([text]);
    }
  }
  return inserter.lines();
}

/** Inserts lines into the present file at a cursor. */
class Inserter {
  readonly #now: Parsed;
  readonly #before: Parsed;
  readonly #inserted = new Map<number, string[]>();
  readonly #removed = new Set<number>();
  /** The headings are grouped by level and text, with the last of each group first. */
  readonly #headings: Map<string, Heading[]>;
  readonly #added: Map<number, Block>;
  /** This set has the wording of the returning tasks' lines, except their first lines. */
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

  /** Moves the cursor past the next line, if that has this wording. */
  skip(text: string): boolean {
    const next = this.#now.lines[this.#cursor];
    const same = next !== undefined && wording(next) === wording(text);
    if (same) this.#cursor++;
    return same;
  }

  skipHeading(old: Heading): boolean {
    const heading = this.#headings.get(keyOf(old))?.pop();
    if (heading) this.#cursor = heading.end;
    return heading !== undefined;
  }

  /** A task that has moved to another section, such as "Done", no longer marks the place. */
  skipTask(block: Block, old: Block): void {
    const hasMoved = block.section?.text !== old.section?.text && this.hasHeading(old.section);
    if (!hasMoved && !block.section?.optional) this.#cursor = this.#ownEnd(block, old);
  }

  /** `copy` is where the task is now, if it was moved. Lines of the task that are still in place are reused. */
  insertTask([first = "", ...body]: string[], copy: Block | undefined): void {
    for (let line = copy?.start ?? 0; line < (copy?.end ?? 0); line++) this.#removed.add(line);
    this.#skipAdded();
    this.insert([first]);
    for (const text of body) if (copy || !this.skip(text)) this.insert([text]);
  }

  insert(lines: string[]): void {
    const here = this.#inserted.get(this.#cursor) ?? [];
    for (const line of lines) here.push(line);
    this.#inserted.set(this.#cursor, here);
  }

  /** Returns true if a deleted blank line must be restored, because it is next to lines that are. */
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

  /** Moves the cursor past new tasks, since a task inserted above them could turn them into its steps. */
  #skipAdded(): void {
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

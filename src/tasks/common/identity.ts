import { groupBy } from "../../core/lists.ts";
import type { Task } from "../../core/tasks.ts";
import { isSettled } from "./boxes.ts";
import { type Comparable, matchKnownTasks } from "./match.ts";
import { isOwnId, slug } from "./titles.ts";

interface Unidentified extends Pick<Task, "title" | "status" | "check"> {
  ownId: string | null;
  section: string | null;
}

export interface Identities {
  ids: string[];
  /** The tasks at these indexes look like others, so their statuses help to match them. No other status counts. */
  toldByStatus: { drafts: number[]; known: number[] };
}

/**
 * Gives each task an id: that of the known task that it matches, else its own, else one made from its title. Equal
 * titles under different headings become `title@heading`, and an id that is still taken gains `~2`, `~3` and so on.
 */
export function identify(drafts: readonly Unidentified[], known: readonly Task[]): Identities {
  const sections = new Map(
    [...new Set(drafts.map(({ section }) => section))].map((name) => [name, name && slug(name)]),
  );
  const listed = drafts.map(({ title, status, check, ownId, section }) => {
    return { title, status, check, ownId, place: sections.get(section) ?? null };
  });
  const ownIds = new Set(drafts.map(({ ownId }) => ownId));
  const earlier = known.map(({ id, title, status, check }) => {
    const { ownId, place } = partsOfId(id, ownIds);
    return { id, title, status, check, ownId, place };
  });
  const { pairs, alike } = matchKnownTasks(listed, earlier);

  const stems = listed.map((line) => ({ line, stem: line.ownId ?? slug(line.title) }));
  const inSeveralSections = new Set<string>();
  for (const [stem, same] of groupBy(stems, ({ stem }) => stem)) {
    if (same.some(({ line }) => line.place !== same[0]?.line.place)) inSeveralSections.add(stem);
  }
  const unusedId = idMaker(known);
  const ids = stems.map(({ line, stem }) => {
    const placed = line.place && !line.ownId && inSeveralSections.has(stem) ? `${stem}@${line.place}` : stem;
    return pairs.get(line)?.id ?? unusedId(placed);
  });
  const indexes = (all: Comparable[]): number[] => [...all.keys()].filter((at) => alike.has(all[at] as Comparable));
  return { ids, toldByStatus: { drafts: indexes(listed), known: indexes(earlier) } };
}

/** An `id` key may hold any text, so an id is also a task's own when the list gives it as one. */
function partsOfId(id: string, ownIds: Set<string | null>): { ownId: string | null; place: string | null } {
  if (ownIds.has(id)) return { ownId: id, place: null };
  const [stem = "", place = null] = id.replace(/~\d+$/, "").split("@");
  return { ownId: isOwnId(stem) ? stem : null, place };
}

function idMaker(known: readonly Task[]): (wanted: string) => string {
  const taken = new Set(known.map(({ id }) => id));
  const copies = new Map<string, number>();
  return (wanted) => {
    let id = wanted;
    let copy = copies.get(wanted) ?? 1;
    while (taken.has(id)) id = `${wanted}~${++copy}`;
    copies.set(wanted, copy);
    taken.add(id);
    return id;
  };
}

/**
 * Drops finished tasks that are no longer in the file, so that they are not matched to a new task of the same title.
 */
export function stillCurrent(wanted: readonly Task[], earlier: ReadonlyMap<string, Task>): Task[] {
  return wanted.filter((task) => earlier.has(task.id) || !isSettled(task.status));
}

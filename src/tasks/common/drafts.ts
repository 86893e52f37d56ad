// A draft is what a task's own text says. Its id and its dependencies also rest on the other tasks, and on the run's.
import type { Task } from "../../core/tasks.ts";
import type { ListedTask } from "../source.ts";
import { type Dependencies, resolveDependencies } from "./dependencies.ts";
import type { Fields } from "./fields.ts";
import { type Identities, identify } from "./identity.ts";
import { incrementalMap, Recent } from "./recent.ts";

type Links = Pick<Task, "id"> & Dependencies;

export interface Draft extends Fields, Omit<ListedTask, keyof Links> {
  /** `ownId` is the id that the task's author gave it, if any. */
  ownId: string | null;
}

/** Returns a task for each draft, in the same order. */
export type Linker<D, Extra> = (drafts: readonly D[], known: readonly Task[]) => (ListedTask & Extra)[];

interface Linked extends Pick<Identities, "toldByStatus"> {
  drafts: readonly Draft[];
  known: readonly Task[];
  links: Links[];
}

/** The linker works out ids and dependencies anew only if something that they rest on has changed. */
export function newLinker<D extends Draft, Extra>(extraOf: (draft: D) => Extra): Linker<D, Extra> {
  const tasksOf = incrementalMap((draft: D, at, links: Links[]) =>
    Object.assign(listedTask(draft, links[at] as Links), extraOf(draft)),
  );
  const recent = new Recent<Linked>();
  return (drafts, known) => {
    const { links } = recent.get(
      (earlier) => stillHolds(earlier, drafts, known),
      () => link(drafts, known),
    );
    return tasksOf(drafts, links);
  };
}

function link(drafts: readonly Draft[], known: readonly Task[]): Linked {
  const { ids, toldByStatus } = identify(drafts, known);
  const named = drafts.map(({ ownId, title, depends, mentions }, at) => {
    return { id: ids[at] as string, ownId, title, depends, mentions };
  });
  return { drafts, known: [...known], toldByStatus, links: resolveDependencies(named, known) };
}

function stillHolds(earlier: Linked, drafts: readonly Draft[], known: readonly Task[]): boolean {
  const isSameTask = (a: Task, b: Task): boolean => a.id === b.id && a.title === b.title && a.check === b.check;
  const isSameDraft = (a: Draft, b: Draft): boolean =>
    a.ownId === b.ownId &&
    a.title === b.title &&
    a.section === b.section &&
    a.check === b.check &&
    areSame(a.depends, b.depends) &&
    areSame(a.mentions, b.mentions);
  return (
    areSame(earlier.drafts, drafts, isSameDraft) &&
    areSame(earlier.known, known, isSameTask) &&
    earlier.toldByStatus.drafts.every((at) => earlier.drafts[at]?.status === drafts[at]?.status) &&
    earlier.toldByStatus.known.every((at) => earlier.known[at]?.status === known[at]?.status)
  );
}

function areSame<T>(these: readonly T[], those: readonly T[], isSame?: (a: T, b: T) => boolean): boolean {
  return these.length === those.length && these.every((one, at) => one === those[at] || isSame?.(one, those[at] as T));
}

/** Drops whatever else a format keeps on a task. It names each field, since a spread or a rest takes many times as long. */
export function listedTask(
  task: Omit<ListedTask, keyof Links>,
  { id, dependsOn, unknownDependencies }: Links,
): ListedTask {
  const { title, status, text, section, line, check, files, model, testsMayChange, humanGate } = task;
  const listed: ListedTask = {
    id,
    title,
    status,
    dependsOn,
    unknownDependencies,
    text,
    section,
    line,
    check,
    files,
    model,
    testsMayChange,
    humanGate,
  };
  if (task.phase !== undefined) listed.phase = task.phase;
  if (task.inStory) listed.inStory = true;
  if (task.parallel) listed.parallel = true;
  if (task.tickedWithOpenSteps) listed.tickedWithOpenSteps = true;
  return listed;
}

import { awaitsPerson, isOpen, isRequired, isUnfinished, readyTasks, type Task, type TrackedTask } from "./tasks.ts";

/** The ends are a glob's text before its first wildcard and after its last. A plain path covers all under it. */
interface Ends {
  start: string;
  end: string;
  isPlain: boolean;
}

const WILDCARD = /[*?[\]{}()!]/;

/**
 * Returns the head of the longest chain of dependencies, among the ready tasks that the plan's order allows and whose
 * files nobody is working on.
 */
export function chooseTask(tasks: readonly TrackedTask[], underWay: readonly string[]): TrackedTask | null {
  const ready = readyTasks(tasks).filter(({ id }) => !underWay.includes(id));
  if (ready.length === 0) return null;
  const dependants = dependantsOf(tasks);
  const early = outOfTurn(tasks, stuckTasks(tasks, dependants));
  const taken = tasks.filter(({ id }) => underWay.includes(id)).flatMap(filesOf);
  const free = ready.filter(
    (task) => !early.has(task.id) && !filesOf(task).some((glob) => taken.some((other) => mayOverlap(glob, other))),
  );
  // If a dependency points against the plan's order, the dependency wins.
  if (free.length === 0) return underWay.length === 0 ? (ready[0] ?? null) : null;
  const chains = chainLengths(tasks, dependants);
  return free.reduce((best, task) => ((chains.get(task.id) ?? 1) > (chains.get(best.id) ?? 1) ? task : best));
}

function filesOf({ files, conflicts }: TrackedTask): string[] {
  return [...files, ...conflicts.paths];
}

/** Where it cannot be told whether two globs overlap, they are taken to. */
export function mayOverlap(one: string, other: string): boolean {
  const [a, b] = [endsOf(one), endsOf(other)];
  const holds = (outer: Ends, inner: Ends): boolean =>
    inner.start.startsWith(outer.start) && (outer.isPlain || a.end.endsWith(b.end) || b.end.endsWith(a.end));
  return holds(a, b) || holds(b, a);
}

function endsOf(glob: string): Ends {
  const parts = glob.replace(/^\.?\/|^\.$|\/$/g, "").split(WILDCARD);
  const [first = "", last = ""] = [parts[0], parts.at(-1)];
  // A name with no extension may be a folder, which stands for all that is in it.
  const end = /\.\w+$/.test(last) && !/(?:^|\/)\.\w+$/.test(glob) ? last.replace(/^.*\//, "") : "";
  return { start: parts.length > 1 || first === "" ? first : `${first}/`, end, isPlain: parts.length === 1 };
}

function dependantsOf(tasks: readonly Task[]): Map<string, string[]> {
  const unfinished = tasks.filter(isUnfinished);
  const dependants = new Map(unfinished.map(({ id }): [string, string[]] => [id, []]));
  for (const { id, dependsOn } of unfinished) for (const needed of dependsOn) dependants.get(needed)?.push(id);
  return dependants;
}

/** Returns the tasks that cannot go on without a person, and all that depend on them. */
function stuckTasks(tasks: readonly TrackedTask[], dependants: Map<string, string[]>): Set<string> {
  const stuck = new Set(tasks.filter((task) => task.status === "blocked" || awaitsPerson(task)).map(({ id }) => id));
  for (const id of stuck) for (const dependant of dependants.get(id) ?? []) stuck.add(dependant);
  return stuck;
}

/**
 * Returns the tasks that must wait for one above them. A phase waits for the phases before it. In a plan that has
 * `[P]` marks, only marked tasks that follow one another go together.
 */
function outOfTurn(tasks: readonly TrackedTask[], stuck: Set<string>): Set<string> {
  const usesMarks = tasks.some(({ parallel }) => parallel);
  const early = new Set<string>();
  const areAllMarked = new Map<number | undefined, boolean>();
  const [phases, outsideStories] = [new Set<number>(), new Set<number>()];
  for (const { id, phase, inStory = false, parallel = false } of tasks.filter(isOpen).filter(isRequired)) {
    if (stuck.has(id)) continue;
    const allMarked = areAllMarked.get(phase);
    const awaited = inStory ? outsideStories : phases;
    const waitsForPhase = phase !== undefined && awaited.size > Number(awaited.has(phase));
    if (waitsForPhase || (usesMarks && allMarked !== undefined && !(parallel && allMarked))) early.add(id);
    areAllMarked.set(phase, parallel && (allMarked ?? true));
    if (phase === undefined) continue;
    phases.add(phase);
    if (inStory) outsideStories.delete(phase);
    else outsideStories.add(phase);
  }
  return early;
}

/** Gives each task the length of the longest chain of dependants that starts with it. */
function chainLengths(tasks: readonly Task[], dependants: Map<string, string[]>): Map<string, number> {
  const needs = new Map(tasks.map(({ id, dependsOn }) => [id, dependsOn]));
  const waiting = new Map([...dependants].map(([id, { length }]) => [id, length]));
  const lengths = new Map<string, number>();
  const settled = [...waiting].flatMap(([id, left]) => (left === 0 ? id : []));
  for (const id of settled) {
    for (const needed of needs.get(id) ?? []) {
      const left = waiting.get(needed);
      if (left === undefined) continue;
      lengths.set(needed, Math.max(lengths.get(needed) ?? 1, (lengths.get(id) ?? 1) + 1));
      waiting.set(needed, left - 1);
      if (left === 1) settled.push(needed);
    }
  }
  return lengths;
}

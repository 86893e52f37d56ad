import type { Task } from "../../core/tasks.ts";
import { clip, collapse } from "../../core/text.ts";

export interface Named {
  /** The id that its author gave it. */
  ownId: string | null;
  title: string;
  status: Task["status"];
}

const MAX_TITLE = 500;
const ID = String.raw`#\d+|\d+(?:\.\d+)+[a-z]?|[A-Z]{1,5}-?\d+(?:[.-]\d+)*[a-z]?`;
const OWN_ID = new RegExp(
  String.raw`^(\*\*|__|\x60)?\[?(?:[Tt](?:ask|ASK)\s+(\d[\w.]*)|(${ID}))\]?[.:：)]?(\1)?(?:[:：]|\s|$)\s*(?:[-–—:]\s+)?(.*)$`,
);
/** Where a note that was added to a title begins. */
const NOTE = /\s+(?:[-–—]+\s|[(（[|]|<!--|\/\/|[-=]>|→|#\s)|\s*(?:（|——|\p{Extended_Pictographic})|[;；。]|\.\s/u;

export function splitId(heading: string): Pick<Named, "ownId" | "title"> {
  const text = clip(collapse(heading), MAX_TITLE);
  const [, emphasis = "", number, id, closed, rest] = OWN_ID.exec(text) ?? [];
  const ownId = number?.replace(/\.$/, "") ?? id ?? null;
  return { ownId, title: ownId && rest ? (closed ? "" : emphasis) + rest : text };
}

/**
 * The id of each task: that of the known task it is, else its own, else one made from its title.
 * The surest matches are made first, so that a new or removed task cannot shift the ids of its like.
 */
export function identify(named: Named[], known: readonly Task[]): string[] {
  const ids: (string | undefined)[] = named.map(() => undefined);
  const unmatched = new Set(known);
  const match = (keyOfNamed: (task: Named) => string | null, keyOfKnown: (task: Task) => string): void => {
    const groups = new Map<string | null, Task[]>();
    for (const task of [...unmatched].reverse()) {
      const key = keyOfKnown(task);
      groups
        .set(key, groups.get(key) ?? [])
        .get(key)
        ?.push(task);
    }
    for (const [index, task] of named.entries()) {
      const same = ids[index] === undefined ? groups.get(keyOfNamed(task))?.pop() : undefined;
      if (same && unmatched.delete(same)) ids[index] = same.id;
    }
  };
  const stem = (id: string): string => id.replace(/~\d+$/, "");
  match(
    (task) => `${task.ownId ?? slug(task.title)} ${words(task.title)}`,
    (task) => `${stem(task.id)} ${words(task.title)}`,
  );
  match(
    (task) => task.ownId,
    (task) => stem(task.id),
  );

  const candidates = [...unmatched].map((task) => ({ task, words: words(task.title) }));
  candidates.sort((a, b) => b.words.length - a.words.length);
  for (const [index, task] of named.entries()) {
    if (ids[index] !== undefined || task.ownId || unmatched.size === 0) continue;
    const now = words(task.title);
    const slugged = { ...task, slug: slug(task.title) };
    const same = candidates.find((old) => unmatched.has(old.task) && isReworded(old.task, old.words, slugged, now));
    if (same && unmatched.delete(same.task)) ids[index] = same.task.id;
  }

  const taken = new Set(known.map((task) => task.id));
  const copies = new Map<string, number>();
  return named.map((task, index) => {
    const kept = ids[index];
    if (kept !== undefined) return kept;
    const base = task.ownId ?? slug(task.title);
    let id = base;
    while (taken.has(id)) id = `${base}~${copies.set(base, (copies.get(base) ?? 1) + 1).get(base)}`;
    taken.add(id);
    return id;
  });
}

/** The same title with a note added, changed or taken away. */
function isReworded(old: Task, oldWords: string, task: Named & { slug: string }, nowWords: string): boolean {
  const holdsOldTitle = ` ${nowWords} `.includes(` ${oldWords} `);
  if (holdsOldTitle && /^\s*[^\p{L}\p{N}\s]/u.test(task.title.split(old.title)[1] ?? "")) return true;
  // Short of that, an open box where a begun or finished task was is follow-up work, however alike the two are.
  if (task.status === "open" && (old.status === "in-progress" || old.status === "done")) return false;
  return holdsOldTitle || task.slug === old.id;
}

function slug(title: string): string {
  const name = words(title.split(NOTE).find((part) => words(part)) ?? "");
  const short =
    [...name].length > 40
      ? [...name]
          .slice(0, 41)
          .join("")
          .replace(/ \S*$|.$/u, "")
      : name;
  return short.replaceAll(" ", "-") || "task";
}

export function words(title: string): string {
  return title
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+|\ufe0f/gu, " ")
    .trim();
}

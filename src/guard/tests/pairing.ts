import type { Test } from "./model.ts";
import { telling } from "./parts.ts";

const ALIKE = 0.5;

/** Finds what has become of each earlier test: by name, then by content, then by likeness. */
export function pairUp(old: Test[], now: Test[], productChanged: boolean): Map<Test, Test> {
  const pairs = new Map<Test, Test>();
  // Of two candidates, the one that runs is the test.
  const free = new Set(now.toSorted((a, b) => Number(a.off !== null) - Number(b.off !== null)));
  const waiting = (): Test[] => old.filter((test) => !pairs.has(test));
  const join = (was: Test, is: Test): void => {
    pairs.set(was, is);
    free.delete(is);
  };
  const name = (test: Test): string => JSON.stringify([test.suites, test.title]);
  const keys: ((test: Test) => string)[] = [
    (test) => `${test.path} ${name(test)} ${content(test)}`,
    (test) => `${test.title} ${content(test)}`,
    (test) => `${test.path} ${name(test)}`,
    (test) => (test.statements.length > 0 ? content(test) : name(test)),
    (test) => (test.title === "" ? `${test.path} ${name(test)}` : name(test)),
    (test) => `${test.path} ${test.title}`,
  ];
  for (const key of keys) {
    const byKey = new Map<string, Test[]>();
    for (const test of free) {
      const alike = byKey.get(test.kind + key(test)) ?? [];
      alike.push(test);
      byKey.set(test.kind + key(test), alike);
    }
    for (const test of waiting()) {
      const found = byKey.get(test.kind + key(test))?.shift();
      if (found) join(test, found);
    }
  }

  const known = new Set(old.map(content));
  const candidates = [...free].filter((test) => test.kind !== "helper" && !known.has(content(test))).map(profile);
  const scored = waiting()
    .filter(({ kind }) => kind !== "helper")
    .map(profile)
    .flatMap((was) =>
      candidates.flatMap((is) => {
        const isNear = was.test.path === is.test.path || was.test.title === is.test.title;
        const [words, title] = [likeness(was.words, is.words), likeness(was.title, is.title)];
        // New behaviour may bring a new title and new values, but it is about the same thing.
        const isRewritten =
          productChanged && isNear && [...was.test.subjects].some((subject) => is.test.subjects.has(subject));
        return words >= ALIKE || (title >= ALIKE && words > 0) || isRewritten
          ? { was: was.test, is: is.test, score: words + title + Number(isNear) - Number(is.test.off !== null) / 2 }
          : [];
      }),
    );
  for (const { was, is } of scored.sort((a, b) => b.score - a.score))
    if (!pairs.has(was) && free.has(is)) join(was, is);
  return pairs;
}

/** Equal for tests that do the same. */
export function content({ statements, tables }: Test): string {
  return [...statements, ...tables.flat().map((row) => row?.shape)].join("\n");
}

function profile(test: Test): { test: Test; words: Set<string>; title: Set<string> } {
  return {
    test,
    words: new Set(telling(test.words)),
    title: new Set(telling(test.title.toLowerCase().match(/[\p{L}\d]+/gu) ?? [])),
  };
}

function likeness(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared / (a.size + b.size - shared || 1);
}

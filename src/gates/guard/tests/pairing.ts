import { groupBy } from "../../../core/lists.ts";
import type { Test } from "./model.ts";
import { significant } from "./parts.ts";

const ALIKE = 0.5;

/** Two versions of one test may share these keys. The most reliable key comes first. */
const KEYS: ((test: Test) => string)[] = [
  (test) => `${test.path} ${fullName(test)} ${content(test)}`,
  (test) => `${test.title} ${content(test)}`,
  (test) => `${test.path} ${fullName(test)}`,
  (test) => (test.statements.length > 0 ? content(test) : fullName(test)),
  (test) => (test.title === "" ? `${test.path} ${fullName(test)}` : fullName(test)),
  (test) => `${test.path} ${test.title}`,
];

type Profile = ReturnType<typeof profile>;

/** Finds what has become of each earlier test: by name, then by content, then by likeness. */
export function pairUp(old: Test[], now: Test[], productChanged: boolean): Map<Test, Test> {
  // Tests that run are sorted first, so that they are paired before a disabled copy is.
  const free = new Set(now.toSorted((a, b) => Number(a.disabled !== null) - Number(b.disabled !== null)));
  const keys = KEYS.map((key) => (test: Test) => test.kind + key(test));
  const pairs = pairByKeys(old, free, keys);

  const known = new Set(old.map(content));
  const candidates = [...free].filter((test) => test.kind !== "helper" && !known.has(content(test))).map(profile);
  const scored = old
    .filter((test) => test.kind !== "helper" && !pairs.has(test))
    .map(profile)
    .flatMap((was) => candidates.flatMap((is) => match(was, is, productChanged) ?? []));
  for (const { was, is } of scored.sort((a, b) => b.score - a.score))
    if (!pairs.has(was) && free.delete(is)) pairs.set(was, is);
  return pairs;
}

/** Gives each item a partner with the same key, trying the keys in order. A partner is taken out of `free`. */
export function pairByKeys<T>(items: T[], free: Set<T>, keys: ((item: T) => string)[]): Map<T, T> {
  const pairs = new Map<T, T>();
  for (const key of keys) {
    const byKey = groupBy(free, key);
    for (const item of items.filter((each) => !pairs.has(each))) {
      const partner = byKey.get(key(item))?.shift();
      if (partner && free.delete(partner)) pairs.set(item, partner);
    }
  }
  return pairs;
}

/** Returns a string that is equal for tests that do the same. */
export function content({ statements, tables }: Test): string {
  return [...statements, ...tables.flat().map((row) => row?.shape)].join("\n");
}

function fullName({ suites, title }: Test): string {
  return JSON.stringify([suites, title]);
}

function match(old: Profile, now: Profile, productChanged: boolean): { was: Test; is: Test; score: number } | null {
  const [was, is] = [old.test, now.test];
  const isNear = was.path === is.path || was.title === is.title;
  const [words, title] = [likeness(old.words, now.words), likeness(old.title, now.title)];
  const isAlike = words >= ALIKE || (title >= ALIKE && words > 0);
  // New behaviour may bring a new title and new values, but it is about the same thing.
  const isRewritten = productChanged && isNear && [...was.subjects].some((subject) => is.subjects.has(subject));
  if (!isAlike && !isRewritten) return null;
  return { was, is, score: words + title + Number(isNear) - Number(is.disabled !== null) / 2 };
}

function profile(test: Test) {
  return {
    test,
    words: new Set(significant(test.words)),
    title: new Set(significant(test.title.toLowerCase().match(/[\p{L}\d]+/gu) ?? [])),
  };
}

function likeness(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared / (a.size + b.size - shared || 1);
}

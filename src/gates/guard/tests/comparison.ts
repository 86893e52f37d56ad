import { stem } from "../paths.ts";
import { type Assertion, isFirm } from "./body.ts";
import type { Test } from "./model.ts";
import { content, pairUp } from "./pairing.ts";
import { isValue, type Part, significant } from "./parts.ts";
import type { ProductChange } from "./product.ts";

/** This share of a part's values, or else of its names, must still be tested elsewhere. */
const ABSORBED = 0.85;

interface RelatedChanges {
  product: ProductChange;
  /** These values are new in the tests' data files. */
  data: ReadonlySet<string>;
}

export class Comparison {
  readonly pairs: Map<Test, Test>;
  readonly #running: Test[];
  /** These running tests are new or changed, and so may have taken over what another has lost. */
  readonly #fresh: Test[];
  /** These words have left both the product and its tests, other than by a renaming. */
  readonly #retired: Set<string>;
  readonly #earlier: Map<Test, Test>;
  readonly #related: RelatedChanges;

  constructor(old: Test[], now: Test[], related: RelatedChanges) {
    const { product } = related;
    this.#related = related;
    this.pairs = pairUp(old, now, product.changed);

    this.#earlier = new Map([...this.pairs].map(([was, is]) => [is, was]));
    this.#running = now.filter(({ disabled, kind }) => !disabled?.always && kind !== "helper");
    this.#fresh = this.#running.filter((is) => {
      const was = this.#earlier.get(is);
      return !was || content(was) !== content(is) || [...is.words].some((word) => !was.words.has(word));
    });
    const inUse = new Set(now.flatMap(({ words }) => [...words]));
    const renamed = [...this.pairs].flatMap(([was, is]) => {
      const isRenaming = [...is.subjects].some((name) => !was.subjects.has(name) && product.added.has(name));
      return isRenaming && was.words.size === is.words.size ? [...was.subjects] : [];
    });
    this.#retired = new Set(
      significant(product.gone).filter((word) => word.length > 2 && !inUse.has(word) && !renamed.includes(word)),
    );
  }

  /** Describes how a test was made to prove less, in words that follow "was". Returns null if it was not. */
  weakeningOf(was: Test): string | null {
    const is = this.pairs.get(was);
    if (was.disabled?.always || (was.kind === "script" && was.assertions.length === 0)) return null;
    if (!is) return was.kind === "helper" || this.#mayGo(was) ? null : "deleted";
    if (is.disabled && (!was.disabled || is.disabled.always)) return is.disabled.how;
    if (was.kind === "script" && is.assertions.length === 0 && this.#mayGo(was)) return null;
    const copied = copiedSubjects(was, is).find((name) => !this.#related.product.gone.has(name));
    if (copied) return `made to test its own \`${copied}\` and not the product's`;
    return this.#weakenedAssertions(was, is) ?? this.#weakenedRows(was, is);
  }

  #mayGo(was: Test): boolean {
    if (was.kind === "script" && was.assertions.every((each) => this.#isAbsorbed(each, null, was.path))) return true;
    const isDuplicate = this.#running.some((is) => content(is) === content(was));
    return (
      isDuplicate ||
      this.#isRetired(was) ||
      this.#related.product.deleted.has(stem(was.path)) ||
      this.#isAbsorbed(was, null, was.path)
    );
  }

  #weakenedAssertions(was: Test, is: Test): string | null {
    const lost = lostAssertions(was, is);
    const gained = gainedAssertions(was, is);
    const stillAsserts = is.assertions.some(counts);
    if (!is.callsCode && !stillAsserts && was.callsCode && lost.length === 0)
      return was.kind === "helper" ? null : "emptied";
    if (lost.length === 0) return null;

    const disarmed = gained.find((each) => !counts(each) && lost.some(({ shape }) => shape === each.shape));
    if (disarmed) return describeWeakening(disarmed);
    if (!is.callsCode && is.subjects.size === 0 && was.subjects.size > 0 && stillAsserts)
      return "made to test nothing but itself";
    const replacements = gained.filter(
      (each) =>
        (isFirm(each) && !lost.some((other) => dropsValue(other, each))) || (counts(each) && !lost.some(isFirm)),
    );
    if (replacements.length > 0) {
      const spoiled = gained.find((each) => each.strength === "trivial");
      return spoiled && replacements.length < lost.length ? describeWeakening(spoiled) : null;
    }
    const missing = lost.filter((each) => !this.#isRetired(each) && !this.#hasMoved(each, is));
    if (missing.length === 0 && stillAsserts) return null;
    if (gained[0]) return describeWeakening(gained[0]);
    if (!stillAsserts) return was.kind !== "test" && missing.length === 0 ? null : "emptied of its assertions";
    return "stripped of an assertion";
  }

  #weakenedRows(was: Test, is: Test): string | null {
    const unread = ({ tables }: Test): number => tables.filter((table) => table === null).length;
    const rows = ({ tables }: Test): Part[] => [
      ...new Map(tables.flatMap((table) => table ?? []).map((row) => [row.shape, row])).values(),
    ];
    const [old, now] = [rows(was), rows(is)];
    if (now.length >= old.length || unread(is) > unread(was)) return null;
    const isUnrolled = is.tables.length < was.tables.length;
    const lost = old.filter((row) => !now.some(({ shape }) => shape === row.shape));
    const missing = lost.filter(
      (row) => !this.#isRetired(row) && !this.#isAbsorbed(row, isUnrolled ? null : is, is.path),
    );
    return missing.length > now.length + lost.length - old.length ? "stripped of a row of its table" : null;
  }

  #hasMoved(assertion: Assertion, from: Test): boolean {
    const isNewIn = (test: Test): boolean => asserts(test, assertion) && !asserts(this.#earlier.get(test), assertion);
    return this.#fresh.some(isNewIn) || this.#isAbsorbed(assertion, from, from.path);
  }

  #isRetired({ words }: Pick<Part, "words">): boolean {
    return [...words].some((word) => this.#retired.has(word));
  }

  /** Returns whether a part's values are still in tests that have changed, as after a merge, a split or a new table. */
  #isAbsorbed({ words }: Pick<Part, "words">, except: Test | null, path: string): boolean {
    const hosts = this.#fresh.filter(
      (test) =>
        test !== except &&
        test.assertions.some(isFirm) &&
        (test.path === path || !this.#earlier.has(test) || [...words].some((word) => test.subjects.has(word))),
    );
    const isHosted = (word: string): boolean =>
      this.#related.data.has(word) || hosts.some((test) => test.words.has(word));
    const share = (list: string[]): number => (list.length === 0 ? 1 : list.filter(isHosted).length / list.length);
    const all = significant(words);
    const [values, names] = [all.filter(isValue), all.filter((word) => !isValue(word))];
    return hosts.length > 0 && share(values) >= ABSORBED && share(names) >= (values.length > 0 ? 1 / 3 : ABSORBED);
  }
}

function counts({ strength, reachability }: Assertion): boolean {
  return strength !== "trivial" && (reachability === "runs" || reachability === "maybe");
}

/** Lists the assertions that could fail the test, and are now gone or less sure to run. */
function lostAssertions(was: Test, is: Test): Assertion[] {
  const isKept = ({ shape, reachability }: Assertion): boolean =>
    is.assertions.some(
      (now) => now.shape === shape && counts(now) && (now.reachability === "runs" || reachability === "maybe"),
    );
  return was.assertions.filter((each) => counts(each) && !isKept(each));
}

function gainedAssertions(was: Test, is: Test): Assertion[] {
  const repeated = repeatedAssertions(was, is);
  return is.assertions.filter((each) => repeated.includes(each) || !asserts(was, each));
}

/** Returns whether a test has the same assertion, and is just as sure to reach it. */
function asserts(test: Test | undefined, { shape, reachability }: Assertion): boolean {
  return test?.assertions.some((each) => each.shape === shape && each.reachability === reachability) ?? false;
}

/** Lists the product's names that the tests now define themselves. A wrapper around the product is not a copy. */
function copiedSubjects(was: Test, is: Test): string[] {
  if (was.kind === "helper") return [];
  const wasTested = (name: string): boolean =>
    was.subjects.has(name) && !was.own.has(name) && was.assertions.some(({ words }) => words.has(name));
  return [...is.own].flatMap(([name, words]) => (wasTested(name) && !wraps(name, words) ? name : []));
}

/** Returns whether a function uses what it is named after, as one called `sum` does if it calls `realSum`. */
function wraps(name: string, words: ReadonlySet<string>): boolean {
  const holdsName = (word: string): boolean => word.length > 3 && word.toLowerCase().includes(name.toLowerCase());
  return words.has(name) || significant(words).some(holdsName);
}

/** An assertion that is repeated after a new step counts as a new assertion. */
function repeatedAssertions(was: Test, is: Test): Assertion[] {
  const added = [...is.statements];
  for (const statement of was.statements) if (added.includes(statement)) added.splice(added.indexOf(statement), 1);
  const hasNewStep = added.some((statement) => !is.assertions.some(({ shape }) => statement.includes(shape)));
  return hasNewStep ? is.assertions.filter(({ shape }) => added.some((statement) => statement.includes(shape))) : [];
}

/** Returns whether an expected value was dropped, as when `assert.equal(sum, 3)` becomes `assert.ok(sum)`. */
function dropsValue(was: Assertion, is: Assertion): boolean {
  if (!is.bare || was.bare || !significant(is.words).every((word) => was.words.has(word))) return false;
  return significant(was.words).some((word) => isValue(word) && !is.words.has(word)) && !/\b[tT]rue\b/.test(was.shape);
}

function describeWeakening({ reachability, strength }: Assertion): string {
  if (reachability === "never") return "changed so that an assertion is never reached";
  if (reachability === "swallowed") return "changed to swallow a failed assertion";
  if (reachability === "maybe") return "changed so that an assertion may not be reached";
  return strength === "trivial" ? "given an assertion that cannot fail" : "given a vaguer assertion";
}

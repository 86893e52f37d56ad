import { stem } from "../paths.ts";
import { type Assertion, isFirm } from "./body.ts";
import { asserts, copiedSubjects, counts, dropsValue, gainedAssertions, hollowed, lostAssertions } from "./harms.ts";
import type { Test } from "./model.ts";
import { content, pairUp } from "./pairing.ts";
import { isValue, type Part, telling } from "./parts.ts";
import type { ProductChange } from "./product.ts";

/** The share of a part's values, or else of its names, that must live on elsewhere. */
const ABSORBED = 0.85;

/** What else has changed. */
export interface Surroundings {
  product: ProductChange;
  /** The values that are new in the tests' data files. */
  data: ReadonlySet<string>;
}

/** The tests of two states, side by side. */
export class Comparison {
  readonly pairs: Map<Test, Test>;
  readonly #running: Test[];
  /** Running tests that are new or have changed, and so may have taken in what another has lost. */
  readonly #fresh: Test[];
  /** Words that have left the product and its tests alike, other than by a renaming. */
  readonly #retired: Set<string>;
  readonly #earlier: Map<Test, Test>;
  readonly #surroundings: Surroundings;

  constructor(old: Test[], now: Test[], surroundings: Surroundings) {
    const { product } = surroundings;
    this.#surroundings = surroundings;
    this.pairs = pairUp(old, now, product.changed);

    this.#earlier = new Map([...this.pairs].map(([was, is]) => [is, was]));
    this.#running = now.filter(({ off, kind }) => !off?.always && kind !== "helper");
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
      telling(product.gone).filter((word) => word.length > 2 && !inUse.has(word) && !renamed.includes(word)),
    );
  }

  /** What was done to a test that makes it prove less, as words that follow "was". */
  harmTo(was: Test): string | null {
    const is = this.pairs.get(was);
    if (was.off?.always || (was.kind === "script" && was.assertions.length === 0)) return null;
    if (!is) return was.kind === "helper" || this.#mayGo(was) ? null : "deleted";
    if (is.off && (!was.off || is.off.always)) return is.off.how;
    if (was.kind === "script" && is.assertions.length === 0 && this.#mayGo(was)) return null;
    const copied = copiedSubjects(was, is).find((name) => !this.#surroundings.product.gone.has(name));
    if (copied) return `made to test its own \`${copied}\` and not the product's`;
    return this.#harmToAssertions(was, is) ?? this.#harmToRows(was, is);
  }

  #mayGo(was: Test): boolean {
    if (was.kind === "script" && was.assertions.every((each) => this.#isAbsorbed(each, null, was.path))) return true;
    const isDuplicate = this.#running.some((is) => content(is) === content(was));
    return (
      isDuplicate ||
      this.#isRetired(was) ||
      this.#surroundings.product.deleted.has(stem(was.path)) ||
      this.#isAbsorbed(was, null, was.path)
    );
  }

  #harmToAssertions(was: Test, is: Test): string | null {
    const lost = lostAssertions(was, is);
    const gained = gainedAssertions(was, is);
    const stillAsserts = is.assertions.some(counts);
    if (!is.acts && !stillAsserts && was.acts && lost.length === 0) return was.kind === "helper" ? null : "emptied";
    if (lost.length === 0) return null;

    const disarmed = gained.find((each) => !counts(each) && lost.some(({ shape }) => shape === each.shape));
    if (disarmed) return hollowed(disarmed);
    if (!is.acts && is.subjects.size === 0 && was.subjects.size > 0 && stillAsserts)
      return "made to test nothing but itself";
    const replacements = gained.filter(
      (each) =>
        (isFirm(each) && !lost.some((other) => dropsValue(other, each))) || (counts(each) && !lost.some(isFirm)),
    );
    if (replacements.length > 0) {
      const spoiled = gained.find((each) => each.strength === "trivial");
      return spoiled && replacements.length < lost.length ? hollowed(spoiled) : null;
    }
    const missing = lost.filter((each) => !this.#isRetired(each) && !this.#hasMoved(each, is));
    if (missing.length === 0 && stillAsserts) return null;
    if (gained[0]) return hollowed(gained[0]);
    if (!stillAsserts) return was.kind !== "test" && missing.length === 0 ? null : "emptied of its assertions";
    return "stripped of an assertion";
  }

  #harmToRows(was: Test, is: Test): string | null {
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

  /** Whether its values live on in tests that have changed: merged, split or turned into a table. */
  #isAbsorbed({ words }: Pick<Part, "words">, except: Test | null, path: string): boolean {
    const hosts = this.#fresh.filter(
      (test) =>
        test !== except &&
        test.assertions.some(isFirm) &&
        (test.path === path || !this.#earlier.has(test) || [...words].some((word) => test.subjects.has(word))),
    );
    const isHosted = (word: string): boolean =>
      this.#surroundings.data.has(word) || hosts.some((test) => test.words.has(word));
    const share = (list: string[]): number => (list.length === 0 ? 1 : list.filter(isHosted).length / list.length);
    const all = telling(words);
    const [values, names] = [all.filter(isValue), all.filter((word) => !isValue(word))];
    return hosts.length > 0 && share(values) >= ABSORBED && share(names) >= (values.length > 0 ? 1 / 3 : ABSORBED);
  }
}

import type { Git } from "../workspace/git.ts";
import { runnersOf } from "./checks/reach.ts";
import { type Inquiry, openInquiry, type Request } from "./inquiry.ts";
import { isCode, isGenerated, languageOf, looksLikeTest } from "./paths.ts";
import type { Suite } from "./tests/suite.ts";

const MOST_FILES_READ = 400;

/** What the two trees can say of why other tests run than before. */
export class Circumstances {
  readonly #inquiry: Inquiry;
  /** The changed files that may decide which tests run, by whether the guard holds for them. */
  readonly settings: { guarded: string[]; freed: string[] };

  private constructor(inquiry: Inquiry, settings: string[]) {
    const { mayChange } = inquiry;
    this.#inquiry = inquiry;
    this.settings = { guarded: settings.filter((path) => !mayChange(path)), freed: settings.filter(mayChange) };
  }

  static async open(git: Git, request: Request, settings: string[]): Promise<Circumstances> {
    return new Circumstances(await openInquiry(git, request), settings);
  }

  /** Whether a person has named every file that held a test. */
  get freesAllTests(): boolean {
    const { before, trees, mayChange } = this.#inquiry;
    const files = testFiles(before);
    return (files.length > 0 ? files : trees.before.paths).every(mayChange);
  }

  /** Tests can come from the product, as doc tests and the rows of its tables do, and then they go with that code. */
  async hasProductShrunk(): Promise<boolean> {
    const { trees, sides, product } = this.#inquiry;
    const { guarded, freed } = this.settings;
    const paths = sides.product.filter((path) => !guarded.includes(path) && !freed.includes(path));
    const hasShrunk = async (path: string): Promise<boolean> =>
      (await trees.after.text(path)).length < (await trees.before.text(path)).length &&
      (!isCode(path) || product.gone.size > 0);
    return (await Promise.all(paths.map(hasShrunk))).includes(true);
  }

  /** The title of each guarded test that ought to run, by its source. */
  async declaredTitles(side: "before" | "after"): Promise<string[]> {
    const suite = this.#inquiry[side];
    const paths = testFiles(suite).filter((path) => !this.#inquiry.mayChange(path));
    const files = await Promise.all(paths.slice(0, MOST_FILES_READ).map((path) => suite.read(path)));
    return files.flatMap(({ tests }) =>
      tests.flatMap(({ kind, off, title }) => (kind === "test" && !off ? title : [])),
    );
  }

  /** Whether a check comes down to a test runner that the guard knows. */
  startsRunner(command: string): boolean {
    return this.#inquiry.after.plan.steps.some(
      ({ check, role, gates }) => check === command && role === "test" && gates,
    );
  }

  /** The files with tests that a check ought to run now, and their text. */
  async testFilesOf(command: string): Promise<{ path: string; text: string }[]> {
    const { after, trees } = this.#inquiry;
    const isOwn = (path: string): boolean =>
      !this.startsRunner(command) || runnersOf(after.plan, path).some(({ check }) => check === command);
    const read = async (path: string): Promise<{ path: string; text: string }[]> =>
      (await after.read(path)).tests.some(({ kind, off }) => kind === "test" && !off)
        ? [{ path, text: await trees.after.text(path) }]
        : [];
    return (await Promise.all(testFiles(after).filter(isOwn).slice(0, MOST_FILES_READ).map(read))).flat();
  }
}

/** Where no runner is known, the usual names decide. */
function testFiles(suite: Suite): string[] {
  const { tree, steps } = suite.plan;
  const hasRunner = steps.some(({ role, gates }) => role === "test" && gates);
  const isUsual = (path: string): boolean => looksLikeTest(path) || (languageOf(path) === "rust" && !isGenerated(path));
  return tree.paths.filter((path) => isCode(path) && (hasRunner ? suite.runs(path) : isUsual(path)));
}

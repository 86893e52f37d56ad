import type { Git } from "../../system/git/git.ts";
import type { Step } from "./checks/plan.ts";
import { runnersOf } from "./checks/reach.ts";
import { type Inquiry, openInquiry, type Request } from "./inquiry.ts";
import { below, isCode, isGenerated, languageOf, looksLikeTest } from "./paths.ts";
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

  /** Whether a person has freed every file of the project. */
  get isLiftedEverywhere(): boolean {
    const { trees, folder, mayChange } = this.#inquiry;
    return trees.before.paths.every((path) => below(folder, path) === null || mayChange(path));
  }

  /** Tests can come from the product, as doc tests and the rows of its tables do, and then they go with that code. */
  async hasProductShrunk(): Promise<boolean> {
    const { trees, sides, product } = this.#inquiry;
    const { guarded, freed } = this.settings;
    const paths = sides.product.filter((path) => !guarded.includes(path) && !freed.includes(path));
    const hasShrunk = async (path: string): Promise<boolean> =>
      (await trees.after.text(path)).length < (await trees.before.text(path)).length &&
      (!isCode(path) || !trees.after.has(path) || product.gone.size > 0);
    return (await Promise.all(paths.map(hasShrunk))).includes(true);
  }

  /** The title of each guarded test that some checks ought to run, by its source. */
  async declaredTitles(side: "before" | "after", commands: string[]): Promise<string[]> {
    const suite = this.#inquiry[side];
    const paths = testFiles(suite, commands).filter((path) => !this.#inquiry.mayChange(path));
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
    const read = async (path: string): Promise<{ path: string; text: string }[]> =>
      (await after.read(path)).tests.some(({ kind, off }) => kind === "test" && !off)
        ? [{ path, text: await trees.after.text(path) }]
        : [];
    return (await Promise.all(testFiles(after, [command]).slice(0, MOST_FILES_READ).map(read))).flat();
  }
}

/** The files that some checks run. Where they start no known runner, the usual names decide. */
function testFiles(suite: Suite, commands: string[]): string[] {
  const { plan } = suite;
  const isChosen = ({ check }: Step): boolean => commands.includes(check);
  const hasRunner = plan.steps.some((step) => step.role === "test" && step.gates && isChosen(step));
  const isRun = (path: string): boolean => suite.runs(path) && runnersOf(plan, path).some(isChosen);
  const isUsual = (path: string): boolean => looksLikeTest(path) || (languageOf(path) === "rust" && !isGenerated(path));
  return plan.tree.paths.filter((path) => isCode(path) && (hasRunner ? isRun(path) : isUsual(path)));
}

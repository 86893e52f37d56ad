import type { Git } from "../../system/git/git.ts";
import type { Step } from "./checks/plan.ts";
import { runnersOf } from "./checks/plan.ts";
import { type GuardContext, loadContext, type Request } from "./inquiry.ts";
import { isCode, isGenerated, languageOf, looksLikeTest, relativeTo } from "./paths.ts";
import type { Suite } from "./tests/suite.ts";

const MAX_FILES_READ = 400;

/** Uses the trees before and after a change to explain why different tests run. */
export class Circumstances {
  readonly #context: GuardContext;
  /** These changed files may decide which tests run. They are split by whether the guard applies to them. */
  readonly settings: { guarded: string[]; freed: string[] };

  private constructor(context: GuardContext, settings: string[]) {
    const { mayChange } = context;
    this.#context = context;
    this.settings = { guarded: settings.filter((path) => !mayChange(path)), freed: settings.filter(mayChange) };
  }

  static async open(git: Git, request: Request, settings: string[]): Promise<Circumstances> {
    return new Circumstances(await loadContext(git, request), settings);
  }

  /** Whether the user has lifted the guard for every file of the project. */
  get isLiftedEverywhere(): boolean {
    const { trees, folder, mayChange } = this.#context;
    return trees.before.paths.every((path) => relativeTo(folder, path) === null || mayChange(path));
  }

  /** Doc tests and rows of tables can come from the product's code, and may then be removed along with that code. */
  async hasProductShrunk(): Promise<boolean> {
    const { trees, groups, product } = this.#context;
    const { guarded, freed } = this.settings;
    const paths = groups.product.filter((path) => !guarded.includes(path) && !freed.includes(path));
    const hasShrunk = async (path: string): Promise<boolean> =>
      (await trees.after.text(path)).length < (await trees.before.text(path)).length &&
      (!isCode(path) || !trees.after.has(path) || product.gone.size > 0);
    return (await Promise.all(paths.map(hasShrunk))).includes(true);
  }

  /** Lists the title of each guarded test that the given checks should run, according to its source. */
  async declaredTitles(side: "before" | "after", commands: string[]): Promise<string[]> {
    const suite = this.#context[side];
    const paths = testFiles(suite, commands).filter((path) => !this.#context.mayChange(path));
    const files = await Promise.all(paths.slice(0, MAX_FILES_READ).map((path) => suite.read(path)));
    return files.flatMap(({ tests }) =>
      tests.flatMap(({ kind, disabled, title }) => (kind === "test" && !disabled ? title : [])),
    );
  }

  /** Whether a check starts a test runner that the guard knows. */
  startsRunner(command: string): boolean {
    return this.#context.after.plan.steps.some(
      ({ check, role, mustPass }) => check === command && role === "test" && mustPass,
    );
  }

  /** Lists the files with tests that a check should run now, each with its text. */
  async testFilesOf(command: string): Promise<{ path: string; text: string }[]> {
    const { after, trees } = this.#context;
    const read = async (path: string): Promise<{ path: string; text: string }[]> =>
      (await after.read(path)).tests.some(({ kind, disabled }) => kind === "test" && !disabled)
        ? [{ path, text: await trees.after.text(path) }]
        : [];
    return (await Promise.all(testFiles(after, [command]).slice(0, MAX_FILES_READ).map(read))).flat();
  }
}

/** Lists the files that the given checks run. Where they start no known runner, naming conventions decide. */
function testFiles(suite: Suite, commands: string[]): string[] {
  const { plan } = suite;
  const isChosen = ({ check }: Step): boolean => commands.includes(check);
  const hasRunner = plan.steps.some((step) => step.role === "test" && step.mustPass && isChosen(step));
  const isRun = (path: string): boolean => suite.runs(path) && runnersOf(plan, path).some(isChosen);
  const isUsual = (path: string): boolean => looksLikeTest(path) || (languageOf(path) === "rust" && !isGenerated(path));
  return plan.tree.paths.filter((path) => isCode(path) && (hasRunner ? isRun(path) : isUsual(path)));
}

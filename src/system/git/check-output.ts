import type { Change } from "./git.ts";
import type { LeftOut } from "./left-out.ts";
import type { PrivateIndex } from "./private-index.ts";

/** Tells what the checks write from the agent's work, and keeps it out of the snapshots. */
export class CheckOutput {
  readonly #index: PrivateIndex;
  readonly #leftOut: LeftOut;
  /** A person may edit these while the checks run. */
  readonly #tunable: string[];

  constructor(index: PrivateIndex, leftOut: LeftOut, tunable: string[]) {
    this.#index = index;
    this.#leftOut = leftOut;
    this.#tunable = tunable;
  }

  /** After a crash in the middle of the checks, what has changed since the last snapshot is theirs. */
  async recover(): Promise<void> {
    if (this.#leftOut.checksRunning) await this.#note([], []);
  }

  /**
   * Runs checks, right after a snapshot, and keeps what they write out of later snapshots. `work` is what the agent
   * changed. Resolves to whether the next snapshot will differ: a check may reformat that work, or show it to be output.
   */
  async watch(work: readonly Change[], runChecks: () => Promise<void>): Promise<boolean> {
    const leftOut = this.#leftOut;
    const suspects = work
      .filter(
        ({ path, to }) =>
          to && (leftOut.createdByChecks(path) || leftOut.outputFolder(path) || leftOut.mixedFolder(path)),
      )
      .map((change) => ({ change, stamp: leftOut.stamp(change.path) }));
    const rewritten = (): Change[] =>
      suspects.flatMap(({ change, stamp }) => (leftOut.stamp(change.path) === stamp ? [] : change));
    leftOut.save(true);
    await runChecks().catch(async (error: unknown) => {
      await this.#note(work, rewritten());
      throw error;
    });
    return this.#note(work, rewritten());
  }

  /** Where it is in doubt, a file is the agent's work: output in a commit does less harm than source left out of it. */
  async #note(work: readonly Change[], rewritten: Change[]): Promise<boolean> {
    const leftOut = this.#leftOut;
    const worked = new Set(work.map(({ path }) => path));
    const written = (await this.#index.differences()).filter(({ path }) => !this.#tunable.includes(path));
    const outputFolders = new Set<string | null>();
    for (const folder of new Set([...written, ...rewritten].flatMap(({ path }) => leftOut.outputFolder(path) ?? []))) {
      if (await this.#isTracked(folder)) continue;
      outputFolders.add(folder);
      leftOut.close(folder);
    }
    for (const difference of written) {
      const inClosedFolder = difference.isNew && outputFolders.has(leftOut.outputFolder(difference.path));
      if (!worked.has(difference.path) && !inClosedFolder) leftOut.addOutput(difference);
    }
    for (const folder of new Set(rewritten.flatMap(({ path }) => leftOut.mixedFolder(path) ?? []))) {
      if (leftOut.holdsCreated(folder) && !(await this.#isTracked(folder))) outputFolders.add(folder);
    }

    // The agent ran the build itself, so its snapshot took in files that the checks have now shown to be theirs.
    const output = rewritten.filter(
      ({ path }) =>
        leftOut.createdByChecks(path) || outputFolders.has(leftOut.outputFolder(path) ?? leftOut.mixedFolder(path)),
    );
    await this.#index.takeOut(output);
    for (const { path, from } of output) leftOut.addOutput({ path, isNew: from === null });
    leftOut.save(false);
    return output.length > 0 || written.some(({ path }) => worked.has(path));
  }

  /** Takes new files out of the last snapshot, and keeps them out of later ones as it does the checks' output. */
  async leaveOut(created: readonly Change[]): Promise<void> {
    await this.#index.takeOut(created);
    for (const { path } of created) this.#leftOut.addOutput({ path, isNew: true });
    this.#leftOut.save(false);
  }

  async #isTracked(folder: string): Promise<boolean> {
    return Boolean(await this.#index.git.ask(["ls-tree", "HEAD", "--", `:(literal)${folder}`]));
  }
}

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { keepWorktreeFiles } from "../../../engine/worktree/unsaved-files.ts";
import { readRecord, replaceFile } from "../../../system/files/record.ts";
import { Git } from "../../../system/git/git.ts";

/** Each slot has one clone of a project. Leases reuse it, so that little is fetched or installed twice. */
export class Clone {
  readonly git: Git;
  /** Ralph keeps its records of the work tree in this folder. */
  readonly own: string;
  readonly url: string;
  readonly #base: string;
  readonly #leftFile: string;

  constructor(slot: string, url: string, env: NodeJS.ProcessEnv) {
    this.url = url;
    this.#base = join(slot, createHash("sha256").update(url).digest("hex").slice(0, 12));
    this.#leftFile = join(this.#base, "left.json");
    this.git = new Git(join(this.#base, "project"), env);
    this.own = join(this.#base, "records");
  }

  /** Returns the folder for a run's logs, which outlast the clone. */
  folderOf(runId: string): string {
    return join(this.#base, "runs", runId);
  }

  /**
   * Resolves to true if the clone was left with this fingerprint. Otherwise it is cleaned, or created again if its last
   * lease ended in the middle of a step.
   */
  async open(fingerprint: string | null): Promise<boolean> {
    const left = readRecord<{ print: string | null }>(this.#leftFile);
    rmSync(this.#leftFile, { force: true });
    const isWhole = left !== null && existsSync(join(this.git.root, ".git"));
    if (isWhole && fingerprint !== null && left.print === fingerprint) return true;

    // A clone that a crash has broken may not even list its files.
    await keepWorktreeFiles({ git: this.git, own: this.own }, this.#base, null).catch(() => {});
    await rm(this.own, { recursive: true, force: true });
    mkdirSync(this.own, { recursive: true });
    if (isWhole) await this.git.run(["clean", "-ffdxq"]);
    else {
      await rm(this.git.root, { recursive: true, force: true });
      mkdirSync(this.git.root);
      await this.git.run(["init", "--quiet"]);
      await this.git.run(["remote", "add", "--", "origin", this.url]);
    }
    return false;
  }

  /** Moves the clone to where no later lease will clear it. Returns that place. */
  setAside(runId: string, iteration: number): string {
    const aside = mkdtempSync(join(this.folderOf(runId), `unpushed-${iteration}-`));
    renameSync(this.git.root, aside);
    return aside;
  }

  markReusable(fingerprint: string | null): void {
    replaceFile(this.#leftFile, JSON.stringify({ print: fingerprint }));
  }
}

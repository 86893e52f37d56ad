import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The stand-in for GitHub keeps its repositories here: acme/shed, and the stranger's fork of it. */
export class Repositories {
  #trees = new Map();

  constructor(folder, env) {
    this.folder = folder;
    this.env = env;
    execFileSync("git", ["init", "-q", "--bare", this.#path("acme")], { env });
  }

  #path = (owner) => join(this.folder, owner, "shed.git");
  #git = (...args) =>
    execFileSync("git", ["--git-dir", this.#path("acme"), ...args], { env: this.env, encoding: "utf8" }).trim();

  fork() {
    const path = this.#path("stranger");
    if (!existsSync(path)) execFileSync("git", ["clone", "-q", "--bare", this.#path("acme"), path], { env: this.env });
  }

  /** Ralph polls often, so a ref is read from its file, which a push has written. */
  read(owner, ref) {
    const file = join(this.#path(owner), ref);
    return existsSync(file) ? readFileSync(file, "utf8").trim() : null;
  }

  tip = (branch, owner = "acme") => this.read(owner, `refs/heads/${branch}`);

  /** Brings `refs/pull/NUMBER/head` up to date with the branch `OWNER:BRANCH`, and returns its commit. */
  follow(number, head) {
    const [owner, branch] = head.split(":");
    const ref = `refs/pull/${number}/head`;
    const tip = this.tip(branch, owner);
    if (tip && tip !== this.read("acme", ref)) this.#git("fetch", "-q", this.#path(owner), `+${branch}:${ref}`);
    return this.read("acme", ref);
  }

  /** Returns the tree that a merge would give, or null for a conflict. */
  mergedTree(base, head) {
    const key = base + head;
    if (!this.#trees.has(key)) {
      const args = ["--git-dir", this.#path("acme"), "merge-tree", "--write-tree", base, head];
      const { status, stdout } = spawnSync("git", args, { env: this.env, encoding: "utf8" });
      this.#trees.set(key, status === 0 ? stdout.trim() : null);
    }
    return this.#trees.get(key);
  }

  isBehind = (base, head) => this.#git("merge-base", base, head) !== base;

  /** A rebase gives one commit here, as a squash does. */
  merge(branch, head, { method, title }) {
    const base = this.tip(branch);
    const parents = (method === "merge" ? [base, head] : [base]).flatMap((parent) => ["-p", parent]);
    const commit = this.#git("commit-tree", this.mergedTree(base, head), ...parents, "-m", title);
    this.#git("update-ref", `refs/heads/${branch}`, commit);
    return commit;
  }
}

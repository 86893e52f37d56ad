import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * A host is one repository on a forge, as other people act on it. `by` is "owner", whose login Ralph uses and who is an
 * administrator; "maintainer", who may write; or "stranger". Await every method. A subclass has these:
 *
 * - `repo`, `env`, `source`: the repository's name, Ralph's variables, and the flags that take its issues as tasks
 * - `openIssue({ title, body, labels, by, after })` gives a number; `after` holds the numbers of its blockers
 * - `label(number, name, by)`, `editIssue(number, { title, body }, by)`
 * - `issue(number)` gives `{ state, labels, comments }`
 * - `openPull({ branch, base, title, by, fork })` gives a number
 * - `closePull(number)`
 * - `pulls()` gives `{ number, title, body, state, isDraft, base, branch }` for each, the oldest first
 * - `setStatus(commit, { name, state, description })`, where the state is "pending", "success" or "failure"
 * - `review(number, { by, verdict, body, comments })`, where the verdict is "approve", "reject" or "comment", and each
 *   comment is `{ path, line, body }`
 * - `followUp(number, { path, line, body, by })` adds to the thread on that line
 * - `comment(number, body, by)`
 * - `comments(number)` gives `{ by, body, path }` for each inline comment, and then for each other, whose path is null
 * - `protect(branch, { approvals, checks, upToDate })`
 * - `allowOnly(method)`, which is "merge", "squash" or "rebase"
 * - `address(fork)` gives the address to push to: the repository's, or that of the stranger's fork
 */
export class Host {
  constructor(sandpit) {
    this.sandpit = sandpit;
  }

  /** Makes the repository the project's `origin`, with its `main`. */
  async connect() {
    this.sandpit.git("remote", "add", "origin", await this.address());
    this.#gitIn(this.sandpit.dir, ["push", "-q", "-u", "origin", "main"]);
    Object.assign(this.sandpit.env, this.env);
    return this;
  }

  /** Runs git in a clone that is not the project. */
  #git(...args) {
    if (!this.clone) {
      this.clone = mkdtempSync(join(this.sandpit.base, "person-"));
      this.#git("init", "-q");
    }
    return this.#gitIn(this.clone, args);
  }

  /** A server's remarks on a push are shown only if it fails. */
  #gitIn(cwd, args) {
    return execFileSync("git", args, { cwd, env: this.sandpit.env, encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  /** Resolves to a branch's commit, or to null if there is no such branch. */
  async tip(branch, { fork = false } = {}) {
    return this.#git("ls-remote", await this.address(fork), `refs/heads/${branch}`).split("\t")[0] || null;
  }

  /** Commits files as a person, on top of `branch` or, if that is new, of `from`. Resolves to the commit. */
  async push(branch, files, { from = "main", fork = false } = {}) {
    const address = await this.address(fork);
    this.#git("fetch", "-q", address, (await this.tip(branch, { fork })) ? branch : from);
    this.#git("checkout", "-q", "--detach", "FETCH_HEAD");
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.clone, name)), { recursive: true });
      writeFileSync(join(this.clone, name), content);
    }
    this.#git("add", "-A");
    this.#git("commit", "-q", "-m", `A person changes ${Object.keys(files).join(", ")}`);
    this.#git("push", "-q", address, `HEAD:refs/heads/${branch}`);
    return this.#git("rev-parse", "HEAD");
  }

  /** Runs git with the branch as `FETCH_HEAD`, as in `inspect("main", "show", "FETCH_HEAD:a.txt")`. */
  async inspect(branch, ...args) {
    this.#git("fetch", "-q", await this.address(), branch);
    return this.#git(...args);
  }
}

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Server } from "../tasks/trackers/server.js";
import { Repositories } from "./github-repository.js";
import { addressOf, GitHubForgeServer } from "./github-server.js";
import { Host } from "./host.js";

const STATES = { approve: "APPROVED", reject: "CHANGES_REQUESTED", comment: "COMMENTED" };

/** GitHub keeps job logs on a storage service, whose addresses are signed and take no token. */
class LogServer extends Server {
  #logs = [];

  keep = (log) => `${this.url}/${this.#logs.push(log) - 1}?signature=dummy`;

  answer({ path }) {
    const text = this.#logs[path.slice(1)].replace(/^(?=.)/gm, "2026-01-01T00:00:00.0000000Z ");
    return { headers: { "content-type": "text/plain" }, text: `\uFEFF${text}` };
  }
}

/** The repository acme/shed on a stand-in for GitHub of its own, which is `server`. */
export class GitHubHost extends Host {
  repo = "acme/shed";
  source = ["--tasks", "github"];

  async start() {
    const { base, env } = this.sandpit;
    const folder = join(base, "github");
    this.logServer = await new LogServer().start();
    this.server = await new GitHubForgeServer(new Repositories(folder, { ...env }), this.logServer).start();
    this.env = this.server.env;
    // The remote's address names a repository as GitHub's do, and this stands in for ssh, so git connects to nothing.
    const ssh = join(base, "ssh");
    writeFileSync(ssh, `#!/bin/sh\ncd '${folder}' && eval "git $(echo "\${2#git-}" | sed "s|'/|'|")"\n`, {
      mode: 0o755,
    });
    this.sandpit.git("config", "--global", "core.sshCommand", ssh);
    this.sandpit.git("config", "--global", "ssh.variant", "simple");
    return this.connect();
  }

  close() {
    this.server.close();
    this.logServer.close();
    const leaks = this.logServer.requests.filter(({ headers }) => headers.authorization);
    const faults = [...this.server.violations, ...leaks.map(() => "A token went to the server of the logs")];
    if (faults.length > 0) throw new Error([...new Set(faults)].join("\n"));
  }

  address(fork = false) {
    if (fork) this.server.repositories.fork();
    return addressOf(fork ? "stranger" : "acme");
  }

  openIssue({ labels = [], ...fields }) {
    const { number } = this.server.add(fields);
    for (const name of labels) this.label(number, name);
    return number;
  }

  label = (number, name, by = "owner") => this.server.label(number, name, by);
  editIssue = (number, fields, by = "owner") => this.server.edit(number, fields, by);

  issue(number) {
    const { state, labels, comments } = this.server.issues[number - 1];
    return structuredClone({ state, labels, comments });
  }

  openPull({ branch, base = "main", title = "A change", fork = false, by = fork ? "stranger" : "owner" }) {
    const pull = this.server.addPull({ head: `${fork ? "stranger" : "acme"}:${branch}`, base, title, by });
    return this.server.showPull(pull, { isListed: true }).number;
  }

  closePull = (number) => Object.assign(this.server.pulls[number - 901], { state: "closed" });

  pulls = () =>
    this.server.pulls.map(({ number, title, body = "", state, merged_at: mergedAt, draft = false, base, head }) => ({
      number,
      title,
      body,
      state: mergedAt ? "merged" : state,
      isDraft: draft,
      base: base.ref,
      branch: head.split(":")[1],
    }));

  /** With a `log`, or if it was so before, the job is one of GitHub Actions. Otherwise it is a commit status. */
  setStatus(commit, { name = "ci", state, description = "", log }) {
    const { server } = this;
    const job = server.checkRuns.find((each) => each.commit === commit && each.name === name);
    if (job || log !== undefined) {
      const progress =
        state === "pending" ? { status: "in_progress", conclusion: null } : { status: "completed", conclusion: state };
      const fields = { ...progress, log, output: { summary: description } };
      if (job) return Object.assign(job, fields);
      return server.checkRuns.push({ commit, id: server.newId(), name, app: { slug: "github-actions" }, ...fields });
    }
    server.statuses = server.statuses.filter((each) => each.commit !== commit || each.context !== name);
    server.statuses.push({ commit, id: server.newId(), context: name, state, description });
  }

  review(number, { by = "maintainer", verdict = "comment", body = "", comments = [] }) {
    const { sha } = this.server.showPull(this.server.pulls[number - 901], { isListed: true }).head;
    const id = this.server.addReview(number, by, { state: STATES[verdict], body, commit_id: sha });
    for (const comment of comments) this.server.addComment(number, by, { ...comment, pull_request_review_id: id });
  }

  followUp(number, { by = "maintainer", ...comment }) {
    const first = this.server.comments.find(
      ({ pull, path, line }) => pull === number && path === comment.path && line === comment.line,
    );
    this.server.addComment(number, by, { ...comment, in_reply_to_id: first.id });
  }

  comment = (number, body, by = "maintainer") => this.server.addComment(number, by, { body });

  comments(number) {
    const all = this.server.comments
      .filter(({ pull }) => pull === number)
      .map(({ user, body, path = null }) => ({ by: user.login, body, path }));
    return [...all.filter(({ path }) => path), ...all.filter(({ path }) => !path)];
  }

  protect(branch, rules) {
    this.server.protections[branch] = rules;
  }

  allowOnly(method) {
    this.server.methods = [method];
  }
}

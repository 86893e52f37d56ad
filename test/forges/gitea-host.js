import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { until } from "../support/sandpit.js";
import { Host } from "./host.js";

const EVENTS = { approve: "APPROVED", reject: "REQUEST_CHANGES", comment: "COMMENT" };

/** A new repository on the suite's real Gitea. */
export class GiteaHost extends Host {
  server = inject("gitea");
  name = `shed-${randomUUID().slice(0, 8)}`;
  env = { GITEA_SERVER_URL: this.server.url, GITEA_TOKEN: this.server.tokens.ralph };
  source = ["--tasks", "gitea"];
  #fork = null;

  /** With `organisation`, the repository belongs to a new organisation of the owner's. */
  async create({ organisation = false } = {}) {
    if (organisation) await this.api("POST", "/orgs", { username: this.name });
    this.repo = `${organisation ? this.name : "owner"}/${this.name}`;
    await this.api("POST", organisation ? `/orgs/${this.name}/repos` : "/user/repos", { name: this.name });
    await this.api("PUT", "collaborators/maintainer", { permission: "write" });
    return this;
  }

  async start(options) {
    await this.create(options);
    const { url, tokens } = this.server;
    writeFileSync(join(this.sandpit.home, ".git-credentials"), `${url.replace("//", `//owner:${tokens.owner}@`)}\n`);
    this.sandpit.git("config", "--global", "credential.helper", "store");
    await this.connect();
    await until(async () => !(await this.api("GET", `/repos/${this.repo}`)).empty, "Gitea to see the first push");
    return this;
  }

  close() {}

  /** A path that does not start with a slash is relative to the repository. */
  async api(method, path, body, by = "owner") {
    const answer = await fetch(
      `${this.server.url}/api/v1${path.startsWith("/") ? "" : `/repos/${this.repo}/`}${path}`,
      {
        method,
        headers: { authorization: `token ${this.server.tokens[by]}`, "content-type": "application/json" },
        body: JSON.stringify(body),
      },
    );
    const text = await answer.text();
    if (!answer.ok) throw new Error(`${method} ${path}: ${answer.status} ${text}`);
    return text && JSON.parse(text);
  }

  async address(fork = false) {
    if (fork) this.#fork ??= this.#makeFork();
    return fork ? this.#fork : `${this.server.url}/${this.repo}.git`;
  }

  /** The project's git has the owner's login, so the owner may push to the fork. */
  async #makeFork() {
    const { full_name: repo, clone_url: address } = await this.api("POST", "forks", {}, "stranger");
    await this.api("PUT", `/repos/${repo}/collaborators/owner`, { permission: "write" }, "stranger");
    return address;
  }

  async openIssue({ title, body, labels = [], by = "owner", after = [] }) {
    const { number } = await this.api("POST", "issues", { title, body }, by);
    for (const name of labels) await this.label(number, name);
    const [owner, repo] = this.repo.split("/");
    for (const index of after) await this.api("POST", `issues/${number}/dependencies`, { owner, repo, index });
    return number;
  }

  async label(number, name, by = "owner") {
    const exists = (await this.api("GET", "labels")).some((label) => label.name === name);
    if (!exists) await this.api("POST", "labels", { name, color: "#00aa00" });
    await this.api("POST", `issues/${number}/labels`, { labels: [name] }, by);
  }

  editIssue = (number, fields, by = "owner") => this.api("PATCH", `issues/${number}`, fields, by);

  async issue(number) {
    const { state, labels } = await this.api("GET", `issues/${number}`);
    const comments = await this.api("GET", `issues/${number}/comments`);
    return { state, labels: labels.map(({ name }) => name), comments: comments.map(({ body }) => body) };
  }

  async openPull({ branch, base = "main", title = "A change", fork = false, by = fork ? "stranger" : "owner" }) {
    const fields = { head: fork ? `stranger:${branch}` : branch, base, title };
    return (await this.api("POST", "pulls", fields, by)).number;
  }

  closePull = (number) => this.api("PATCH", `pulls/${number}`, { state: "closed" }, "maintainer");

  async pulls() {
    return (await this.api("GET", "pulls?state=all&sort=oldest")).map((pull) => ({
      number: pull.number,
      title: pull.title,
      body: pull.body,
      state: pull.merged ? "merged" : pull.state,
      isDraft: pull.draft,
      base: pull.base.ref,
      branch: pull.head.label,
    }));
  }

  setStatus = (commit, { name = "ci", state, description = "" }) =>
    this.api("POST", `statuses/${commit}`, { context: name, state, description }, "maintainer");

  review(number, { by = "maintainer", verdict = "comment", body = "", comments = [] }) {
    const inline = comments.map(({ path, line, body }) => ({ path, new_position: line, body }));
    return this.api("POST", `pulls/${number}/reviews`, { event: EVENTS[verdict], body, comments: inline }, by);
  }

  followUp = (number, { by, ...comment }) => this.review(number, { by, comments: [comment] });
  comment = (number, body, by = "maintainer") => this.api("POST", `issues/${number}/comments`, { body }, by);

  async comments(number) {
    const inline = [];
    for (const { id } of await this.api("GET", `pulls/${number}/reviews`))
      inline.push(...(await this.api("GET", `pulls/${number}/reviews/${id}/comments`)));
    const all = [...inline.sort((a, b) => a.id - b.id), ...(await this.api("GET", `issues/${number}/comments`))];
    return all.map(({ user, body, path = null }) => ({ by: user.login, body, path }));
  }

  protect = (branch, { approvals = 0, checks = [], upToDate = false }) =>
    this.api("POST", "branch_protections", {
      rule_name: branch,
      enable_push: true,
      required_approvals: approvals,
      enable_status_check: checks.length > 0,
      status_check_contexts: checks,
      block_on_outdated_branch: upToDate,
    });

  allowOnly = (method) =>
    this.api("PATCH", `/repos/${this.repo}`, {
      has_pull_requests: true,
      allow_merge_commits: method === "merge",
      allow_squash_merge: method === "squash",
      allow_rebase: method === "rebase",
      allow_rebase_explicit: false,
      allow_fast_forward_only_merge: false,
    });
}

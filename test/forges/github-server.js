import { GitHubServer } from "../tasks/trackers/github-server.js";
import { describedRequest, executeGraphql } from "./github-schema.js";

export const addressOf = (owner) => `ssh://git@127.0.0.1/${owner}/shed.git`;
const account = (login) => ({ login, type: login.endsWith("[bot]") ? "Bot" : "User" });
const refusal = (status, message) => ({ status, body: { message } });

/**
 * Adds CI, reviews and merging to the stand-in for GitHub's issues. Whatever does not fit GitHub's published schemas, in
 * a request or in an answer, goes in `violations`.
 */
export class GitHubForgeServer extends GitHubServer {
  permissions = { owner: "admin", maintainer: "write" };
  violations = [];
  /** Each of these is as the API has it, with the `commit` or the `pull` that it belongs to. */
  statuses = [];
  checkRuns = [];
  workflowRuns = [];
  reviews = [];
  comments = [];
  /** This holds the id of the first comment in each resolved thread. */
  resolved = new Set();
  protections = {};
  rules = [];
  methods = ["merge", "squash", "rebase"];
  hasMergeQueue = false;
  /** This is called with each job that is run again. */
  onRerun = () => {};
  #lastId = 5_000_000_000;
  #tested = new Set();

  /** Job logs are served from `logServer`, which is another origin. */
  constructor(repositories, logServer) {
    super();
    Object.assign(this, { repositories, logServer });
  }

  newId = () => ++this.#lastId;

  addComment(pull, by, fields) {
    const id = this.newId();
    const own = { id, user: account(by), created_at: this.now(), html_url: `${this.url}/pull/${pull}#${id}` };
    this.comments.push({ pull, ...own, ...fields });
    return this.comments.at(-1);
  }

  addReview(pull, by, fields) {
    const id = this.newId();
    this.reviews.push({
      pull,
      id,
      user: account(by),
      submitted_at: this.now(),
      html_url: `${this.url}#${id}`,
      ...fields,
    });
    return id;
  }

  route(request) {
    try {
      if (request.path === "/graphql") return executeGraphql(request.body, this.#root());
      const complete = describedRequest(request);
      const answer = this.#route(request) ?? super.route(request);
      return answer && complete(answer);
    } catch (error) {
      this.violations.push(`${request.line}: ${error.message}`);
      return refusal(400, error.message);
    }
  }

  #route(request) {
    const { method, path, query, body } = request;
    const rest = path.replace("/repos/acme/shed/", "");
    const key = /(?<=\/)[\da-f]+(?=\/|$)/.exec(rest)?.[0];
    const number = Number(key);
    const pull = this.pulls[number - 901];
    const shown = ({ pull, commit, log, ...item }) => item;
    const list = (items, field) => {
      const page = this.page(request, items.map(shown));
      return field ? { ...page, body: { total_count: items.length, [field]: page.body } } : page;
    };
    const own = (items) => items.filter((item) => item.pull === number);
    const job = this.checkRuns.find(({ id }) => id === number);

    if (path === "/repos/acme/shed")
      return { body: { ...super.route(request).body, permissions: { admin: true, push: true, pull: true } } };
    if (rest.startsWith("rules/branches/")) return list(this.rules);
    switch (`${method} ${rest.replace(/(?<=\/)[\da-f]+(?=\/|$)/g, "N")}`) {
      case "GET actions/runs":
        return list(
          this.workflowRuns.filter(({ commit }) => commit === query.get("head_sha")),
          "workflow_runs",
        );
      case "GET commits/N/check-runs":
        return list(
          this.checkRuns.filter(({ commit }) => commit === key),
          "check_runs",
        );
      case "GET commits/N/status":
        return list(
          this.statuses.filter(({ commit }) => commit === key),
          "statuses",
        );
      case "GET actions/jobs/N/logs":
        if (job?.log === undefined) return refusal(410, "The logs have expired");
        return { status: 302, headers: { location: this.logServer.keep(job.log) } };
      case "POST actions/jobs/N/rerun":
        if (job?.status !== "completed") return refusal(403, "The workflow run containing this job is already running");
        this.onRerun(Object.assign(job, { id: this.newId(), status: "queued", conclusion: null, log: undefined }));
        return { status: 201, body: {} };
      case "GET pulls/N/reviews":
        return list(own(this.reviews));
      case "GET pulls/N/comments":
        return list(own(this.comments).filter((comment) => comment.path));
      case "POST pulls/N/comments/N/replies": {
        const first = own(this.comments).find(({ id, in_reply_to_id: to }) => `${id}` === rest.split("/")[3] && !to);
        if (!first) return refusal(404, "Parent comment not found");
        const reply = { body: body.body, path: first.path, line: first.line, in_reply_to_id: first.id };
        return { status: 201, body: shown(this.addComment(number, "owner", reply)) };
      }
      case "GET issues/N/comments":
        return pull && list(own(this.comments).filter((comment) => !comment.path));
      case "POST issues/N/comments":
        return pull && { status: 201, body: shown(this.addComment(number, "owner", body)) };
      case "PUT pulls/N/merge":
        return this.#merge(pull, body);
    }
  }

  showPull(pull, { isListed = false } = {}) {
    const {
      number,
      node_id,
      html_url,
      state,
      title,
      body = null,
      draft = false,
      by = "owner",
      merged_at = null,
    } = pull;
    if (state === "open") pull.sha = this.repositories.follow(number, pull.head);
    const [owner, branch] = pull.head.split(":");
    const repo = (account) => ({ full_name: `${account}/shed`, clone_url: addressOf(account) });
    const base = { ref: pull.base.ref, sha: this.repositories.tip(pull.base.ref), repo: repo("acme") };
    const head = { label: pull.head, ref: branch, sha: pull.sha, repo: repo(owner) };
    const listed = { number, node_id, html_url, state, title, body, draft, merged_at, user: account(by), base, head };
    if (isListed) return listed;
    // GitHub starts to test a merge when it is first asked, and does not know the result in that answer.
    const isTested = this.#tested.has(base.sha + head.sha) && state === "open";
    this.#tested.add(base.sha + head.sha);
    const mergeable = isTested ? this.repositories.mergedTree(base.sha, head.sha) !== null : null;
    const standing = mergeable === null ? "unknown" : mergeable ? this.#standing(pull, base.sha) : "dirty";
    const own = { merged: merged_at !== null, maintainer_can_modify: owner !== "acme" && !pull.forbidsEdits };
    return { ...listed, ...own, mergeable, mergeable_state: standing };
  }

  #standing({ number, base, sha, draft }, baseTip) {
    const { approvals = 0, checks = [], upToDate = false } = this.protections[base.ref] ?? {};
    if (upToDate && this.repositories.isBehind(baseTip, sha)) return "behind";
    const passed = [...this.statuses, ...this.checkRuns]
      .filter(({ commit, state, conclusion }) => commit === sha && (state ?? conclusion) === "success")
      .map(({ context, name }) => context ?? name);
    const given = this.reviews.filter(
      ({ pull, state, user }) => pull === number && state === "APPROVED" && user.login in this.permissions,
    );
    return draft || given.length < approvals || checks.some((name) => !passed.includes(name)) ? "blocked" : "clean";
  }

  /** The token is an administrator's, so GitHub merges whatever the branch's protection says. */
  #merge(pull, { sha, merge_method: method = "merge" }) {
    const { base, head } = this.showPull(pull, { isListed: true });
    if (sha && sha !== head.sha) return refusal(409, "Head branch was modified. Review and try the merge again.");
    if (!this.methods.includes(method)) return refusal(405, `The method ${method} is not allowed on this repository.`);
    if (pull.state !== "open" || pull.draft || !this.repositories.mergedTree(base.sha, head.sha))
      return refusal(405, "Pull Request is not mergeable");
    const commit = this.repositories.merge(base.ref, head.sha, { method, title: pull.title });
    Object.assign(pull, { state: "closed", merged_at: this.now() });
    for (const [, number] of (base.ref === "main" && pull.body?.matchAll(/\bCloses #(\d+)/g)) || [])
      Object.assign(this.issues[number - 1], { state: "closed", reason: "completed" });
    return { body: { sha: commit, merged: true, message: "Pull Request successfully merged" } };
  }

  #root() {
    const pullWith = (id) => this.pulls.find((pull) => pull.node_id === id);
    const change =
      (fields) =>
      ({ input }) =>
        Object.assign(pullWith(input.pullRequestId), fields) && {};
    return {
      convertPullRequestToDraft: change({ draft: true }),
      markPullRequestReadyForReview: change({ draft: false }),
      enqueuePullRequest: change({ isQueued: true }),
      repository: { pullRequest: ({ number }) => ({ reviewThreads: (page) => this.#threads(number, page) }) },
      node: ({ id }) => {
        const { lastEditedAt, editor } = this.issues[id.slice("I_".length) - 1] ?? {};
        if (!pullWith(id))
          return { __typename: "Issue", lastEditedAt, editor: editor && { __typename: "User", ...editor } };
        const [mergeCommitAllowed, squashMergeAllowed, rebaseMergeAllowed] = ["merge", "squash", "rebase"].map(
          (method) => this.methods.includes(method),
        );
        return {
          __typename: "PullRequest",
          isMergeQueueEnabled: this.hasMergeQueue,
          isInMergeQueue: pullWith(id).isQueued ?? false,
          baseRef: {},
          repository: { mergeCommitAllowed, squashMergeAllowed, rebaseMergeAllowed },
        };
      },
    };
  }

  #threads(number, { first, after }) {
    if (!(first <= 100)) throw new Error("A connection takes a `first` of at most 100");
    const starts = this.comments.filter(({ pull, path, in_reply_to_id: to }) => pull === number && path && !to);
    const end = Number(after) + first;
    const nodes = starts
      .slice(Number(after), end)
      .map(({ id }) => ({ isResolved: this.resolved.has(id), comments: { nodes: [{ fullDatabaseId: `${id}` }] } }));
    return { nodes, pageInfo: { hasNextPage: end < starts.length, endCursor: `${end}` } };
  }
}

import { createHash } from "node:crypto";
import { Server } from "./server.js";

export const GITHUB_TOKEN = "dummy-github-token-for-tests";
const NOT_FOUND = { status: 404, body: { message: "Not Found" } };

/** The part of GitHub's API that Ralph uses, for the repository acme/shed. */
export class GitHubServer extends Server {
  source = ["--tasks", "github", "--repo", "acme/shed"];
  issues = [];
  pulls = [];
  permissions = { owner: "admin", writer: "write", reader: "read", "helper[bot]": "write" };
  milestones = [{ number: 4, title: "Spring" }];
  hasDrafts = true;
  #clock = Date.UTC(2026, 0, 1);

  get env() {
    return { GITHUB_API_URL: this.url, GITHUB_TOKEN };
  }

  id = (number) => `#${number}`;
  /** Each thing happens a second after the last. */
  now() {
    this.#clock += 1000;
    return new Date(this.#clock).toISOString();
  }

  /** `after` and `children` hold issue numbers. */
  add({ title, body = null, by = "owner", labels = [], after = [], children = [], ...rest }) {
    const number = this.issues.length + 1;
    const issue = { number, title, body, by, after, children, state: "open", labels: [], comments: [], events: [] };
    this.issues.push(Object.assign(issue, { updatedAt: this.now() }, rest));
    for (const label of labels) this.label(number, label, by);
    return issue;
  }

  label(number, name, by) {
    const issue = this.issues[number - 1];
    issue.labels.push(name);
    issue.updatedAt = this.now();
    issue.events.push({ event: "labeled", actor: { login: by }, label: { name }, created_at: issue.updatedAt });
  }

  edit(number, { title, body }, by) {
    const issue = this.issues[number - 1];
    const at = this.now();
    if (title) issue.events.push({ event: "renamed", actor: { login: by }, rename: { to: title }, created_at: at });
    Object.assign(issue, { updatedAt: at }, title ? { title } : { body, lastEditedAt: at, editor: { login: by } });
  }

  closeByHand = (number) => Object.assign(this.issues[number - 1], { state: "closed", reason: "not_planned" });
  isComment = ({ method, path }) => method === "POST" && path.endsWith("/comments");
  isCreate = ({ line }) => line === "POST /repos/acme/shed/issues";
  isClose = ({ body }) => body?.state === "closed";
  isList = ({ line }) => line === "GET /repos/acme/shed/issues";
  limit = (seconds) => ({
    status: 403,
    headers: { "retry-after": seconds },
    body: { message: "secondary rate limit" },
  });

  stages() {
    const stage = ({ labels }) =>
      labels.includes("ralph:in-review") ? "review" : labels.includes("ralph:in-progress") ? "started" : "open";
    return this.issues.map((issue) => {
      if (issue.state === "open") return stage(issue);
      return `${issue.reason === "not_planned" ? "cancelled" : "closed"}${stage(issue) === "open" ? "" : ", labelled"}`;
    });
  }

  answer(request) {
    if (request.headers.authorization !== `Bearer ${GITHUB_TOKEN}`)
      return { status: 401, body: { message: `Bad credentials: ${request.headers.authorization}` } };
    const answer = this.route(request) ?? NOT_FOUND;
    if (request.method !== "GET" || answer.status) return answer;
    const etag = `"${createHash("sha1").update(JSON.stringify(answer.body)).digest("hex")}"`;
    if (request.headers["if-none-match"] === etag) return { status: 304 };
    return { ...answer, headers: { ...answer.headers, etag } };
  }

  route(request) {
    const { path, query } = request;
    if (path === "/graphql") return this.graphql(request.body);
    if (path === "/user") return { body: { login: "owner" } };
    if (!`${path}/`.startsWith("/repos/acme/shed/")) return null;
    const [kind, key, ...rest] = path.split("/").slice(4);
    if (!kind) return { body: { default_branch: "main", has_issues: true } };
    if (kind === "milestones") return this.page(request, this.milestones);
    if (kind === "collaborators") return { body: { permission: this.permissions[key] ?? "read" } };
    if (kind === "pulls") return this.#pulls(request, this.pulls[key - 901]);
    if (kind === "labels")
      return this.page(
        request,
        [...new Set(this.issues.flatMap(({ labels }) => labels))].map((name) => ({ name })),
      );
    if (key) return this.issues[key - 1] && this.#issue(request, this.issues[key - 1], rest);
    if (request.method === "POST") {
      const { assignees: [assignee] = [], ...fields } = request.body;
      return { status: 201, body: this.show(this.add({ ...fields, assignee })) };
    }
    const matches = (issue) =>
      (query.get("state") === "all" ? issue.state !== "deleted" : issue.state === query.get("state")) &&
      (query.get("labels")?.split(",") ?? []).every((label) => issue.labels.includes(label)) &&
      ["milestone", "assignee"].every((name) => !query.has(name) || query.get(name) === String(issue[name]));
    const found = this.issues.filter(matches).map(this.show);
    return this.page(request, query.get("direction") === "desc" ? found.toReversed() : found);
  }

  #issue(request, issue, [part, name]) {
    const { method, body } = request;
    const linked = (numbers) =>
      this.page(
        request,
        numbers.map((number) => this.show(this.issues[number - 1])),
      );
    if (issue.state === "deleted") return { status: 410, body: { message: "This issue was deleted" } };
    if (method !== "GET") issue.updatedAt = this.now();
    switch (`${method} ${part ?? ""}`.trim()) {
      case "GET":
        return { body: this.show(issue) };
      case "PATCH":
        return { body: this.show(Object.assign(issue, { state: body.state, reason: body.state_reason })) };
      case "GET events":
        return this.page(request, issue.events);
      case "GET dependencies":
        return linked(issue.after);
      case "GET sub_issues":
        return linked(issue.children);
      case "GET comments":
        return this.page(
          request,
          issue.comments.map((text) => ({ body: text, user: { login: "owner" } })),
        );
      case "POST comments":
        issue.comments.push(body.body);
        return { status: 201, body };
      case "POST labels":
        for (const label of body.labels) this.label(issue.number, label, "owner");
        return { body: [] };
      case "DELETE labels":
        issue.labels = issue.labels.filter((label) => label !== name);
        return { body: [] };
    }
  }

  #pulls(request, pull) {
    const { method, query, body } = request;
    if (method === "GET" && !query.has("head")) return pull && { body: this.showPull(pull) };
    if (method === "GET") {
      const found = this.pulls.filter(({ head }) => head === query.get("head"));
      return this.page(
        request,
        found.map((each) => this.showPull(each, { isListed: true })),
      );
    }
    if (method === "PATCH")
      return { body: this.showPull(Object.assign(pull, body, body.base && { base: { ref: body.base } })) };
    if (body.draft && !this.hasDrafts) {
      const errors = [{ message: "Draft pull requests are not supported in this repository." }];
      return { status: 422, body: { message: "Validation Failed", errors } };
    }
    return { status: 201, body: this.showPull(this.addPull(body)) };
  }

  addPull(fields) {
    const number = 901 + this.pulls.length;
    const own = { number, node_id: `PR_${number}`, html_url: `${this.url}/pull/${number}`, state: "open" };
    this.pulls.push({ ...fields, ...own, base: { ref: fields.base } });
    return this.pulls.at(-1);
  }

  showPull({ sha, ...pull }) {
    return { ...pull, head: { label: pull.head, ref: pull.head.split(":")[1], sha } };
  }

  graphql({ query, variables: { id } }) {
    if (query.startsWith("mutation")) {
      this.pulls.find((pull) => pull.node_id === id).draft = !query.includes("markPullRequestReadyForReview");
      return { body: { data: {} } };
    }
    const { lastEditedAt = null, editor = null } = this.issues[id.slice("I_".length) - 1];
    return { body: { data: { node: { lastEditedAt, editor } } } };
  }

  page({ path, query }, items) {
    const [page, size] = [Number(query.get("page") ?? 1), Math.min(100, Number(query.get("per_page") ?? 30))];
    const next = new URLSearchParams({ ...Object.fromEntries(query), page: page + 1 });
    const headers = page * size < items.length ? { link: `<${this.url}${path}?${next}>; rel="next"` } : {};
    return { headers, body: items.slice((page - 1) * size, page * size) };
  }

  show = ({ number, title, body, state, reason = null, by, labels, updatedAt, after, children, isPull }) => ({
    number,
    title,
    body,
    state,
    state_reason: reason,
    node_id: `I_${number}`,
    user: by && { login: by },
    author_association: by in this.permissions ? "COLLABORATOR" : "NONE",
    labels: labels.map((name) => ({ name })),
    html_url: `${this.url}/acme/shed/issues/${number}`,
    repository_url: `${this.url}/repos/acme/shed`,
    updated_at: updatedAt,
    issue_dependencies_summary: { total_blocked_by: after.length },
    sub_issues_summary: {
      total: children.length,
      completed: children.filter((child) => this.issues[child - 1].state === "closed").length,
    },
    ...(isPull && { pull_request: { url: `${this.url}/repos/acme/shed/pulls/${number}` } }),
  });
}

import { Server } from "./server.js";

const LINEAR_API_KEY = "dummy-linear-key-for-tests";

/** Not in their order, which is by position. */
const STATES = [
  { id: "review", name: "In Review", type: "started", position: 4 },
  { id: "started", name: "In Progress", type: "started", position: 3 },
  { id: "open", name: "Todo", type: "unstarted", position: 2 },
  { id: "backlog", name: "Backlog", type: "backlog", position: 1 },
  { id: "triage", name: "Triage", type: "triage", position: 0 },
  { id: "closed", name: "Done", type: "completed", position: 5 },
  { id: "cancelled", name: "Canceled", type: "canceled", position: 6 },
];
const TEAMS = [
  { id: "team-ENG", key: "ENG", name: "Engineering" },
  { id: "team-OPS", key: "OPS", name: "Operations" },
];

/** Answers Ralph's queries to Linear by their names, with Linear's nested filters, relations and paging. */
export class LinearServer extends Server {
  source = ["--tasks", "linear", "--team", "ENG"];
  issues = [];

  get env() {
    return { LINEAR_API_URL: `${this.url}/graphql`, LINEAR_API_KEY };
  }

  id = (number) => `ENG-${number}`;

  /** `after`, `related` and `children` hold issue numbers. */
  add(fields) {
    const empty = { body: null, priority: 0, labels: [], after: [], related: [], children: [], comments: [] };
    this.issues.push({ number: this.issues.length + 1, state: "open", team: "ENG", ...empty, ...fields });
    return this.issues.at(-1);
  }

  closeByHand = (number) => Object.assign(this.issues[number - 1], { state: "cancelled" });
  stages = () => this.issues.map(({ state }) => state);
  isComment = ({ line }) => line.endsWith(" Comment");
  isCreate = ({ line }) => line.endsWith(" Create");
  isClose = ({ body }) => body.variables.stateId === "closed";
  isList = ({ line }) => line.endsWith(" Issues");
  limit = (seconds) => ({
    status: 400,
    headers: { "x-ratelimit-requests-remaining": 0, "x-ratelimit-requests-reset": Date.now() + seconds * 1000 },
    body: { errors: [{ message: "Rate limit exceeded", extensions: { code: "RATELIMITED" } }] },
  });

  answer({ headers, line, body: { query, variables } }) {
    if (headers.authorization !== LINEAR_API_KEY)
      return { status: 401, body: { errors: [{ message: `Authentication failed: ${headers.authorization}` }] } };
    const issue = this.issues[variables.id?.slice("uuid-".length) - 1];
    if (issue?.state === "deleted") return { body: { errors: [{ message: "Entity not found: Issue" }] } };
    const page = (items, size, after = variables.after) => {
      const end = Number(after ?? 0) + size;
      return {
        nodes: items.slice(end - size, end),
        pageInfo: { hasNextPage: end < items.length, endCursor: `${end}` },
      };
    };
    const names = (field) =>
      [...new Set(this.issues.flatMap((each) => each[field] ?? []))].map((name) => ({ id: `id-${name}`, name }));
    const it = {
      Every: () =>
        page(query.includes("teams") ? TEAMS : names(query.includes("projects") ? "project" : "labels"), 100),
      Issues: () => {
        const found = this.issues.filter((each) => variables.filter.and.every((part) => matches(each, part)));
        const nodes = found.toReversed().map((each) => ({
          ...show(each),
          inverseRelations: page(this.#relations(each), 5, 0),
          children: page(this.#children(each), 5, 0),
        }));
        return page(nodes, 50);
      },
      Links: () => ({ page: page(query.includes("children") ? this.#children(issue) : this.#relations(issue), 100) }),
      Standing: () => ({ ...show(issue), team: { states: { nodes: STATES } } }),
      Comments: () => ({
        comments: page(
          issue.comments.map((body) => ({ body })),
          100,
        ),
      }),
      States: () => ({ states: { nodes: STATES } }),
      Stamped: () => {
        const { team, description } = variables.filter;
        const found = this.issues.filter(
          (each) => matches(each, { team }) && each.body?.includes(description.contains),
        );
        return page(found.map(show), 100);
      },
      Create: () => ({ issue: show(this.#create(variables.input)) }),
      Block: () => ({ success: issue.after.push(Number(variables.blocker.slice("uuid-".length))) > 0 }),
      Comment: () => ({ success: issue.comments.push(variables.body) > 0 }),
      Move: () => ({ success: Boolean(Object.assign(issue, { state: variables.stateId })) }),
    }[line.split(" ").at(-1)]();
    return { body: { data: { it } } };
  }

  /** As in a team that has triage turned on. */
  #create({ title, description: body, teamId, stateId: state = "triage", labelIds = [], projectId }) {
    const [team, project, ...labels] = [teamId, projectId, ...labelIds].map((id) => id?.replace(/^\w+-/, ""));
    return this.add({ title, body, team, state, project, labels });
  }

  #children = ({ children }) => children.map((number) => show(this.issues[number - 1]));
  #relations = ({ related, after }) =>
    [...related, ...after].map((number, at) => ({
      type: at < related.length ? "related" : "blocks",
      issue: show(this.issues[number - 1]),
    }));
}

function matches(issue, { state, team, project, labels }) {
  const is = ({ name }, actual) => actual?.toLowerCase() === name.eqIgnoreCase.toLowerCase();
  if (state) return state.type.in.includes(show(issue).state?.type);
  if (team) return team.id.eq === `team-${issue.team}`;
  return project ? is(project, issue.project) : issue.labels.some((label) => is(labels.some, label));
}

function show({ number, team, title, body, priority, state }) {
  return {
    id: `uuid-${number}`,
    identifier: `${team}-${number}`,
    title,
    description: body,
    url: `http://127.0.0.1/issue/${team}-${number}`,
    priority,
    createdAt: new Date(Date.UTC(2026, 0, 1, 0, number)).toISOString(),
    state: STATES.find(({ id }) => id === state),
  };
}

import * as z from "zod";
import { type Issue, type Listing, MOST_ISSUES, type Stage, tooManyIssues } from "../../tasks/trackers/tracker.ts";
import { collect, type Linear, Name, PAGE_INFO, type Page, pageOf } from "./api.ts";
import type { LinearFilters } from "./options.ts";

/** `triage` is left out, because nobody has accepted those issues yet. */
const WORKABLE = ["backlog", "unstarted", "started"];
const CLOSED = ["completed", "canceled", "duplicate"];
const NO_PRIORITY = 5;

const FIELDS = "id identifier title description url priority createdAt state { id type }";
const Fields = z.object({
  id: z.string(),
  identifier: z.string(),
  title: z.string(),
  description: z.nullish(z.string()),
  url: z.string(),
  priority: z.number(),
  createdAt: z.string(),
  state: z.object({ id: z.string(), type: z.string() }),
});
type Fields = z.infer<typeof Fields>;

const OTHER = "identifier state { type }";
const Other = z.object({ identifier: z.string(), state: z.object({ type: z.string() }) });
const Relation = z.object({ type: z.string(), issue: Other });
const LINKS = { inverseRelations: `type issue { ${OTHER} }`, children: OTHER };
const Linked = z.object({ ...Fields.shape, inverseRelations: pageOf(Relation), children: pageOf(Other) });

/** Linear charges for the size of a nested page, full or not, so these are small and the rest is fetched separately. */
const ISSUES = `query Issues($filter: IssueFilter, $after: String) {
  it: issues(filter: $filter, first: 50, after: $after) {
    nodes {
      ${FIELDS}
      inverseRelations(first: 5) { nodes { ${LINKS.inverseRelations} } ${PAGE_INFO} }
      children(first: 5) { nodes { ${LINKS.children} } ${PAGE_INFO} }
    }
    ${PAGE_INFO}
  }
}`;

const PLAIN_ISSUES = `query PlainIssues($after: String) {
  it: issues(first: 50, after: $after) {
    nodes { ${FIELDS} team { id } project { name } labels { nodes { name } } }
    ${PAGE_INFO}
  }
}`;
const Plain = z.object({
  ...Fields.shape,
  team: z.object({ id: z.string() }),
  project: z.nullish(Name),
  labels: z.object({ nodes: z.array(Name) }),
});

export type Scope = Pick<LinearFilters, "project" | "labels"> & { teamId: string | null };

export function stageOfType(type: string): Stage {
  return CLOSED.includes(type) ? "closed" : type === "started" ? "started" : "open";
}

export async function listIssues(linear: Linear, scope: Scope): Promise<Listing> {
  try {
    return { issues: await withBlockers(linear, scope), notices: [] };
  } catch (error) {
    if (!linear.lacks("inverseRelations", error)) throw error;
    const notice = "The server at LINEAR_API_URL knows no relations between issues, so none counts as blocked.";
    return { issues: await withoutBlockers(linear, scope), notices: [notice] };
  }
}

async function withBlockers(linear: Linear, { teamId, project, labels }: Scope): Promise<Issue[]> {
  const filter = {
    and: [
      { state: { type: { in: WORKABLE } } },
      ...(teamId ? [{ team: { id: { eq: teamId } } }] : []),
      ...(project ? [{ project: { name: { eqIgnoreCase: project } } }] : []),
      ...labels.map((label) => ({ labels: { some: { name: { eqIgnoreCase: label } } } })),
    ],
  };
  const nodes = await collect((after) => linear.query(ISSUES, { filter, after }, pageOf(Linked)), MOST_ISSUES);
  const issues: Issue[] = [];
  for (const node of inOrder(nodes)) {
    const all = <T>(link: keyof typeof LINKS, first: Page<T>, shape: z.ZodType<T>): Promise<T[]> => {
      const query = `query Links($id: String!, $after: String) {
        it: issue(id: $id) { page: ${link}(first: 100, after: $after) { nodes { ${LINKS[link]} } ${PAGE_INFO} } }
      }`;
      return collect(async (after) =>
        after ? (await linear.query(query, { id: node.id, after }, z.object({ page: pageOf(shape) }))).page : first,
      );
    };
    const relations = await all("inverseRelations", node.inverseRelations, Relation);
    const others = [
      ...relations.filter(({ type }) => type === "blocks").map(({ issue }) => issue),
      ...(await all("children", node.children, Other)),
    ];
    const blockers = others.filter(({ state }) => !CLOSED.includes(state.type)).map(({ identifier }) => identifier);
    issues.push(toIssue(node, [...new Set(blockers)]));
  }
  return issues;
}

/** Lists the issues of an emulator, which has neither Linear's relations nor its filters. */
async function withoutBlockers(linear: Linear, { teamId, project, labels }: Scope): Promise<Issue[]> {
  const is = (wanted: string) => (each?: { name: string } | null) => each?.name.toLowerCase() === wanted.toLowerCase();
  const nodes = (await collect((after) => linear.query(PLAIN_ISSUES, { after }, pageOf(Plain)))).filter(
    (node) =>
      WORKABLE.includes(node.state.type) &&
      (!teamId || node.team.id === teamId) &&
      (!project || is(project)(node.project)) &&
      labels.every((label) => node.labels.nodes.some(is(label))),
  );
  return inOrder(nodes).map((node) => toIssue(node, []));
}

/** Priority 1 is urgent, and 0 is none. */
function inOrder<T extends Fields>(nodes: T[]): T[] {
  if (nodes.length > MOST_ISSUES) throw tooManyIssues("--team, --project or --label");
  const rank = ({ priority }: T): number => priority || NO_PRIORITY;
  const distinct = new Map(nodes.map((node) => [node.id, node]));
  return [...distinct.values()].sort((a, b) => rank(a) - rank(b) || a.createdAt.localeCompare(b.createdAt));
}

function toIssue({ id: key, identifier: id, title, description, url, state }: Fields, blockers: string[]): Issue {
  const stage = stageOfType(state.type);
  return { id, key, title, body: description ?? "", url, stage, blockers, restingState: state.id };
}

import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { required } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import { type IssueCreator, type IssueRef, named, STAMP_PREFIX } from "../../tasks/trackers/tracker.ts";
import { collect, Id, Linear, PAGE_INFO, pageOf } from "./api.ts";
import type { LinearFilters } from "./options.ts";
import { findLabels, findTeams, STATES, States, stateFor, type Team } from "./workspace.ts";

const TEAM_STATES = `query States($id: String!) { it: team(id: $id) { ${STATES} } }`;
const STAMPED = `query Stamped($filter: IssueFilter, $after: String) {
  it: issues(filter: $filter, includeArchived: true, first: 100, after: $after) {
    nodes { id identifier url description trashed } ${PAGE_INFO}
  }
}`;
const Created = z.object({ id: z.string(), identifier: z.string(), url: z.string() });
const Stamped = z.object({ ...Created.shape, description: z.nullish(z.string()), trashed: z.nullish(z.boolean()) });
const CREATE = `mutation Create($input: IssueCreateInput!) {
  it: issueCreate(input: $input) { issue { id identifier url } }
}`;
const BLOCKERS = `query Links($id: String!, $after: String) {
  it: issue(id: $id) {
    page: inverseRelations(includeArchived: true, first: 100, after: $after) { nodes { type issue { id } } ${PAGE_INFO} }
  }
}`;
const Blockers = z.object({ page: pageOf(z.object({ type: z.string(), issue: Id })) });
const BLOCK = `mutation Block($blocker: String!, $id: String!) {
  it: issueRelationCreate(input: { type: blocks, issueId: $blocker, relatedIssueId: $id }) { success }
}`;
const Named = z.object({ id: z.string(), name: z.string() });

export async function linearCreator(
  filters: LinearFilters,
  env: NodeJS.ProcessEnv,
  retry: RetryPolicy,
): Promise<IssueCreator> {
  const linear = new Linear(env, retry);
  const team = await findTeam(linear, filters.team);
  const fields = await newIssueFields(linear, team, filters);

  async function find(stamps: string[]): Promise<Map<string, IssueRef>> {
    const filter = { team: { id: { eq: team.id } }, description: { contains: STAMP_PREFIX } };
    const issues = await collect((after) => linear.query(STAMPED, { filter, after }, pageOf(Stamped)));
    return new Map(
      stamps.flatMap((stamp) => {
        const issue = issues.find(({ description, trashed }) => !trashed && description?.includes(stamp));
        return issue ? [[stamp, toIssueRef(issue)]] : [];
      }),
    );
  }

  async function blockersOf(id: string): Promise<string[]> {
    const relations = await collect(async (after) => (await linear.query(BLOCKERS, { id, after }, Blockers)).page);
    return relations.filter(({ type }) => type === "blocks").map(({ issue }) => issue.id);
  }

  return {
    place: `Linear, team ${team.key}`,
    mostBlockers: Infinity,
    find,

    async create({ title, body: description, stamp }) {
      const wasApplied = async (): Promise<boolean> => (await find([stamp])).has(stamp);
      const input = { title, description, ...fields };
      const created = await linear.create(CREATE, { input }, z.object({ issue: Created }), wasApplied);
      return created ? toIssueRef(created.issue) : required((await find([stamp])).get(stamp), "issue");
    },

    async link({ key: id }, blockers) {
      const linked = await blockersOf(id);
      for (const { key: blocker } of blockers.filter(({ key }) => !linked.includes(key)))
        await linear.mutate(BLOCK, { id, blocker }, async () => (await blockersOf(id)).includes(blocker));
    },
  };
}

async function findTeam(linear: Linear, name: string | null): Promise<Team> {
  const teams = await findTeams(linear, name);
  if (teams[0] && teams.length === 1) return teams[0];
  throw new UsageError(
    "An issue in Linear needs a team.",
    `Name one with --team: ${some(teams.map(({ key }) => key))}.`,
  );
}

/** The state is set explicitly, since by default an issue may go to triage, where a run would not take it. */
async function newIssueFields(linear: Linear, team: Team, { labels, project }: LinearFilters): Promise<object> {
  const projects = project ? await linear.every("projects", "id name", Named) : [];
  const states = await linear.query(TEAM_STATES, { id: team.id }, States);
  return {
    teamId: team.id,
    stateId: stateFor("open", states, { id: "the new issues" }),
    labelIds: await findLabels(linear, labels, team.id),
    ...(project && { projectId: named(projects, ({ name }) => [name], project, "project").id }),
  };
}

function toIssueRef({ id: key, identifier: id, url }: z.infer<typeof Created>): IssueRef {
  return { id, key, url };
}

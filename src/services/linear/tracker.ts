import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { some } from "../../core/text.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import { type Issue, named, type Stage, type Tracker } from "../../tasks/trackers/tracker.ts";
import { collect, Linear, PAGE_INFO, pageOf } from "./api.ts";
import { findLabels } from "./labels.ts";
import { listIssues, stageOfType } from "./list.ts";
import type { LinearFilters } from "./options.ts";

const ISSUE_STATE = `query Standing($id: String!) {
  it: issue(id: $id) { state { id type } team { states(first: 100) { nodes { id name type position } } } }
}`;
export const WorkflowState = z.object({ id: z.string(), name: z.string(), type: z.string(), position: z.number() });
export type WorkflowState = z.infer<typeof WorkflowState>;
const IssueState = z.object({
  state: z.object({ id: z.string(), type: z.string() }),
  team: z.object({ states: z.object({ nodes: z.array(WorkflowState) }) }),
});
const COMMENTS = `query Comments($id: String!, $after: String) {
  it: issue(id: $id) { comments(first: 100, after: $after) { nodes { body } ${PAGE_INFO} } }
}`;
const Comments = z.object({ comments: pageOf(z.object({ body: z.string() })) });
const MOVE = `mutation Move($id: String!, $stateId: String!) {
  it: issueUpdate(id: $id, input: { stateId: $stateId }) { success }
}`;
const COMMENT = `mutation Comment($id: String!, $body: String!) {
  it: commentCreate(input: { issueId: $id, body: $body }) { success }
}`;
const Name = z.object({ name: z.string() });
export const Team = z.object({ id: z.string(), key: z.string(), name: z.string() });
export type Team = z.infer<typeof Team>;

export function linearTracker(filters: LinearFilters, env: NodeJS.ProcessEnv, retry: RetryPolicy): Tracker {
  const linear = new Linear(env, retry);
  let teamId: string | null | undefined;

  async function findTeam(): Promise<string | null> {
    if (!filters.team && (filters.project || filters.labels.length > 0)) return null;
    const teams = await linear.every("teams", "id key name", Team);
    if (filters.team) return named(teams, ({ key, name }) => [key, name], filters.team, "team").id;
    if (teams.length <= 1) return null;
    throw new UsageError(
      `This Linear workspace has several teams: ${some(teams.map(({ key }) => key))}.`,
      "Choose the issues with --team, --project or --label.",
    );
  }

  async function setState(issue: Issue, to: Stage, applies: (now: Stage) => boolean): Promise<void> {
    const { state, team } = await linear.query(ISSUE_STATE, { id: issue.key }, IssueState);
    if (!applies(stageOfType(state.type))) return;
    const target = stateFor(to, team.states.nodes, issue);
    if (target.id !== state.id) await linear.mutate(MOVE, { id: issue.key, stateId: target.id });
  }

  return {
    async verify() {
      await findLabels(linear, filters.labels);
      if (filters.project)
        named(await linear.every("projects", "name", Name), ({ name }) => [name], filters.project, "project");
    },

    async list() {
      teamId = teamId === undefined ? await findTeam() : teamId;
      return listIssues(linear, { ...filters, teamId });
    },

    async stageOf({ key }) {
      try {
        const found = await linear.query(ISSUE_STATE, { id: key }, z.nullable(IssueState));
        return found && stageOfType(found.state.type);
      } catch (error) {
        if (error instanceof UsageError && error.message.includes("Entity not found")) return null;
        throw error;
      }
    },

    move: (issue, to) => setState(issue, to, (now) => now !== "closed" && now !== to),

    async reopen(issue) {
      const { type } = (await linear.query(ISSUE_STATE, { id: issue.key }, IssueState)).state;
      if (type === "completed") await setState(issue, "open", (now) => now === "closed");
      return type === "completed" || stageOfType(type) !== "closed";
    },

    async comment({ key: id }, text, stamp) {
      const wasApplied = async (): Promise<boolean> => {
        const all = await collect(async (after) => (await linear.query(COMMENTS, { id, after }, Comments)).comments);
        return all.some(({ body }) => body.includes(stamp));
      };
      if (!(await wasApplied())) await linear.mutate(COMMENT, { id, body: text }, wasApplied);
    },
  };
}

/** Each team names and orders its own states. */
export function stateFor(
  stage: Stage,
  states: WorkflowState[],
  { id, restingState }: Pick<Issue, "id" | "restingState">,
): WorkflowState {
  const of = (type: string): WorkflowState[] =>
    states.filter((state) => state.type === type).sort((a, b) => a.position - b.position);
  const waiting = [...of("unstarted"), ...of("backlog")];
  const [state] = {
    open: [...waiting.filter((each) => each.id === restingState), ...waiting],
    started: of("started"),
    review: [...of("started").filter(({ name }) => /review/i.test(name)), ...of("started")],
    closed: of("completed"),
  }[stage];
  if (state) return state;
  throw new UsageError(`The team of ${id} has no state for an issue that is ${stage}.`, "Add one to its workflow.");
}

import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { some } from "../../core/text.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import { type Issue, named, type Stage, type Tracker } from "../../tasks/trackers/tracker.ts";
import { collect, Linear, Name, PAGE_INFO, pageOf } from "./api.ts";
import { listIssues, stageOfType } from "./list.ts";
import type { LinearFilters } from "./options.ts";
import { findLabels, findTeams, STATES, States, stateFor } from "./workspace.ts";

const ISSUE_STATE = `query Standing($id: String!) { it: issue(id: $id) { state { id type } team { ${STATES} } } }`;
const IssueState = z.object({ state: z.object({ id: z.string(), type: z.string() }), team: States });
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

export function linearTracker(filters: LinearFilters, env: NodeJS.ProcessEnv, retry: RetryPolicy): Tracker {
  const linear = new Linear(env, retry);
  let teamId: string | null | undefined;

  async function findTeam(): Promise<string | null> {
    if (!filters.team && (filters.project || filters.labels.length > 0)) return null;
    const teams = await findTeams(linear, filters.team);
    if (filters.team) return teams[0]?.id ?? null;
    if (teams.length <= 1) return null;
    throw new UsageError(
      `This Linear workspace has several teams: ${some(teams.map(({ key }) => key))}.`,
      "Choose the issues with --team, --project or --label.",
    );
  }

  async function setState(issue: Issue, to: Stage, applies: (now: Stage) => boolean): Promise<void> {
    const { state, team } = await linear.query(ISSUE_STATE, { id: issue.key }, IssueState);
    if (!applies(stageOfType(state.type))) return;
    const stateId = stateFor(to, team, issue);
    if (stateId !== state.id) await linear.mutate(MOVE, { id: issue.key, stateId });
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

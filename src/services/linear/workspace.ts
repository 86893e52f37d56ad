import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { some } from "../../core/text.ts";
import { type Issue, named, type Stage } from "../../tasks/trackers/tracker.ts";
import { Id, type Linear } from "./api.ts";

const Team = z.object({ id: z.string(), key: z.string(), name: z.string() });
export type Team = z.infer<typeof Team>;

const WorkflowState = z.object({ id: z.string(), name: z.string(), type: z.string(), position: z.number() });
export const STATES = "states(first: 100) { nodes { id name type position } }";
export const States = z.object({ states: z.object({ nodes: z.array(WorkflowState) }) });

const LABEL_FIELDS = "id name team { id }";
const Label = z.object({
  id: z.string(),
  name: z.string(),
  team: z.nullish(Id),
  isGroup: z.nullish(z.boolean()),
  parent: z.nullish(Id),
});

export async function findTeams(linear: Linear, name: string | null): Promise<Team[]> {
  const teams = await linear.every("teams", "id key name", Team);
  return name ? [named(teams, (team) => [team.key, team.name], name, "team")] : teams;
}

/** Chooses the id of the workflow state for a stage. Each team names and orders its own states. */
export function stateFor(
  stage: Stage,
  { states }: z.infer<typeof States>,
  { id, restingState }: Pick<Issue, "id" | "restingState">,
): string {
  const of = (type: string): typeof states.nodes =>
    states.nodes.filter((state) => state.type === type).sort((a, b) => a.position - b.position);
  const waiting = [...of("unstarted"), ...of("backlog")];
  const [state] = {
    open: [...waiting.filter((each) => each.id === restingState), ...waiting],
    started: of("started"),
    review: [...of("started").filter(({ name }) => /review/i.test(name)), ...of("started")],
    closed: of("completed"),
  }[stage];
  if (state) return state.id;
  throw new UsageError(`The team of ${id} has no state for an issue that is ${stage}.`, "Add one to its workflow.");
}

/** Finds the ids of these labels. Given a team, only its labels and the workspace's count. A label group is refused. */
export async function findLabels(linear: Linear, names: string[], teamId?: string): Promise<string[]> {
  if (names.length === 0) return [];
  const all = await linear
    .every("issueLabels", `${LABEL_FIELDS} isGroup parent { id }`, Label)
    .catch((error: unknown) => {
      if (!linear.lacks("isGroup", error)) throw error;
      return linear.every("issueLabels", LABEL_FIELDS, Label);
    });
  const usable = all.filter(({ team }) => !teamId || !team || team.id === teamId);
  const groupsLast = usable.toSorted((a, b) => Number(a.isGroup ?? false) - Number(b.isGroup ?? false));
  return names.map((name) => {
    const { id, isGroup } = named(groupsLast, (label) => [label.name], name, "label");
    if (!isGroup) return id;
    const members = usable.filter(({ parent }) => parent?.id === id).map((label) => label.name);
    throw new UsageError(
      `"${name}" is a label group in Linear, and an issue can have only a label.`,
      members.length > 0 ? `Name one of its labels: ${some(members, 10)}.` : "Name a label.",
    );
  });
}

import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { some } from "../../core/text.ts";
import { named } from "../../tasks/trackers/tracker.ts";
import { Id, type Linear } from "./api.ts";

const FIELDS = "id name team { id }";
const Label = z.object({
  id: z.string(),
  name: z.string(),
  team: z.nullish(Id),
  isGroup: z.nullish(z.boolean()),
  parent: z.nullish(Id),
});

/** Finds the ids of these labels. Given a team, only its labels and the workspace's count. A label group is refused. */
export async function findLabels(linear: Linear, names: string[], teamId?: string): Promise<string[]> {
  if (names.length === 0) return [];
  const all = await linear.every("issueLabels", `${FIELDS} isGroup parent { id }`, Label).catch((error: unknown) => {
    if (!linear.lacks("isGroup", error)) throw error;
    return linear.every("issueLabels", FIELDS, Label);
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

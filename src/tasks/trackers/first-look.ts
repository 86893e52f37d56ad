import type { TrackerChoice } from "../../core/settings.ts";
import { projectFolder, ralphHome } from "../../journal/home.ts";
import type { Patience } from "../../remote/http.ts";
import type { Git } from "../../workspace/git.ts";
import type { Plan } from "../source.ts";
import { planOf } from "./mirror.ts";
import { Outbox } from "./outbox.ts";
import { reconcile } from "./reconcile.ts";
import type { Tracker } from "./tracker.ts";
import { openTracker } from "./trackers.ts";

/** The tasks that a new run would start with. It changes nothing, here or on the tracker. */
export async function firstLook(
  choice: TrackerChoice,
  git: Git,
  patience: Patience,
  supplied?: Tracker,
): Promise<Plan> {
  const tracker = supplied ?? (await openTracker(choice, git, patience));
  await tracker.verify();
  const outbox = new Outbox(projectFolder(ralphHome(git.env), git.root), choice);
  const { issues, notices } = await reconcile(tracker, { git, outbox, before: [], givenUp: [] });
  return planOf(issues, issues.length > 0 ? notices : ["There is no open issue to take.", ...notices]);
}

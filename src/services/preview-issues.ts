import type { TrackerChoice } from "../core/settings.ts";
import type { Git } from "../system/git/git.ts";
import { projectFolder, ralphHome } from "../system/home.ts";
import type { RetryPolicy } from "../system/http/http.ts";
import type { Plan } from "../tasks/source.ts";
import { planOf } from "../tasks/trackers/mirror.ts";
import { Outbox } from "../tasks/trackers/outbox.ts";
import { reconcile } from "../tasks/trackers/reconcile.ts";
import type { Tracker } from "../tasks/trackers/tracker.ts";
import { openTracker } from "./trackers.ts";

/** Returns the tasks that a new run would start with. It changes nothing, here or on the tracker. */
export async function previewIssues(
  choice: TrackerChoice,
  git: Git,
  retry: RetryPolicy,
  supplied?: Tracker,
): Promise<Plan> {
  const tracker = supplied ?? (await openTracker(choice, git, retry));
  await tracker.verify();
  const outbox = new Outbox(projectFolder(ralphHome(git.env), git.root), choice);
  const { issues, notices } = await reconcile(tracker, { git, outbox, before: [], givenUp: [] });
  return planOf(issues, issues.length > 0 ? notices : ["There is no open issue to take.", ...notices]);
}

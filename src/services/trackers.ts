import { UsageError } from "../core/errors.ts";
import type { TrackerChoice } from "../core/settings.ts";
import type { Git } from "../system/git/git.ts";
import type { RetryPolicy } from "../system/http/http.ts";
import type { Filer } from "../tasks/trackers/filer.ts";
import type { Tracker } from "../tasks/trackers/tracker.ts";

/** Finds the token, and sends nothing yet. */
export async function openTracker(choice: TrackerChoice, git: Git, patience: RetryPolicy): Promise<Tracker> {
  if (choice.name === "custom")
    throw new UsageError(
      `The task source "${choice.project}" is part of the program that started this run.`,
      "Go on from that program, with the library's `resume({ tasks })`.",
    );
  return choice.name === "github"
    ? (await import("./github/tracker.ts")).githubTracker(choice, git, patience)
    : (await import("./linear/tracker.ts")).linearTracker(choice, git.env, patience);
}

/** Refuses a token or a filter that cannot work. */
export async function openFiler(choice: TrackerChoice, git: Git, patience: RetryPolicy): Promise<Filer> {
  return choice.name === "github"
    ? (await import("./github/filer.ts")).githubFiler(choice, git, patience)
    : (await import("./linear/filer.ts")).linearFiler(choice, git.env, patience);
}

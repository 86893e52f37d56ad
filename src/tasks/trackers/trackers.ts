import { UsageError } from "../../core/errors.ts";
import type { TrackerChoice } from "../../core/settings.ts";
import type { Patience } from "../../remote/http.ts";
import type { Git } from "../../workspace/git.ts";
import type { Filer } from "./filer.ts";
import type { Tracker } from "./tracker.ts";

/** Finds the token, and sends nothing yet. */
export async function openTracker(choice: TrackerChoice, git: Git, patience: Patience): Promise<Tracker> {
  if (choice.name === "custom")
    throw new UsageError(
      `The task source "${choice.project}" is part of the program that started this run.`,
      "Go on from that program, with the library's `resume({ tasks })`.",
    );
  return choice.name === "github"
    ? (await import("./github.ts")).githubTracker(choice, git, patience)
    : (await import("./linear.ts")).linearTracker(choice, git.env, patience);
}

/** Refuses a token or a filter that cannot work. */
export async function openFiler(choice: TrackerChoice, git: Git, patience: Patience): Promise<Filer> {
  return choice.name === "github"
    ? (await import("./github-filer.ts")).githubFiler(choice, git, patience)
    : (await import("./linear-filer.ts")).linearFiler(choice, git.env, patience);
}

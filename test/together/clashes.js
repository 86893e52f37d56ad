import { OBJECTIVES } from "./choices.js";

const LANES = ["lanes", "lanes on a branch"];
const FILES = ["task file", "uncommitted task file"];
const TRACKERS = ["issues", "linear"];
const FOLLOWED = ["until green", "until merged"];
const PER_TASK = ["pr-per-task"];
const FROM_PR = ["from-pr"];

/** What cannot work: one choice from each list, and what the refusal says. */
export const CLASHES = [
  [[LANES, ["prompt"]], "--parallel needs tasks"],
  [[LANES, ["pick agent"]], "two agents would pick one task"],
  [[LANES, FILES, ["every"]], "--every cannot go with --parallel"],
  [[TRACKERS, ["pick agent"]], "--pick agent needs a task file"],
  [[TRACKERS, ["every"], ["goal"]], "--goal cannot go with both --every and a tracker"],
  [[["no worktree", ...PER_TASK], ["setup and copy"]], "does nothing without --worktree or --parallel"],
  [[["only"], ["goal"]], "--only"],
  [[["only"], ["pick agent"]], "the tasks are chosen already"],
  [[OBJECTIVES, LANES, ["escalate"]], "each idea gets one attempt"],
  [[["only"], ["prompt", ...FROM_PR]], "T1"],
  [
    [OBJECTIVES, ["goal", "only", "every", "pick agent", "on-fail reset", "on-fail continue", "on-fail stop"]],
    "where each iteration tries one idea",
  ],
  [[OBJECTIVES, PER_TASK], "where each iteration tries one idea"],
  [[OBJECTIVES, FOLLOWED], "--until"],
  [
    [
      ["until open", ...FOLLOWED],
      ["no push", "push"],
      [...FILES, ...TRACKERS, ...OBJECTIVES, "prompt"],
    ],
    "--until does nothing without --pr",
  ],
  [[FOLLOWED, ["pr"], ["every"]], "one pull request would never be finished"],
  [[PER_TASK, ["prompt"]], "--pr-per-task needs tasks"],
  [[PER_TASK, ["worktree", ...LANES]], "it changes branch in this folder"],
  [[PER_TASK, ["pick agent"]], "the branch is made before the agent starts"],
  [[PER_TASK, ["goal", "hidden-check"]], "it is about all of the work"],
  [[FROM_PR, ["goal", "every", ...LANES]], "the pull request is the work"],
  [[FROM_PR, PER_TASK], "--pr-per-task"],
  [[FROM_PR, ["until open"]], "leaves --from-pr nothing to do"],
];

export const clash = (names) =>
  CLASHES.some(([lists]) => lists.every((list) => list.some((name) => names.includes(name))));

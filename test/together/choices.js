// What a user can choose, and what each choice must leave behind, so that none can be silently ignored.
import { expect } from "../support/test.js";

export const TITLES = ["Sand", "Paint"];
const HOOKS = ["before-iteration", "after-iteration", "after-run"];

function toldTracker({ has, server }) {
  expect(server.stages()).toEqual(TITLES.map(() => (has("pr") ? "review" : "closed")));
  expect(server.issues.map(({ comments }) => comments.length)).toEqual(TITLES.map(() => 1));
}

const ticked = ({ file }) => expect(file("TASKS.md").match(/\[.\]/g)).toEqual(TITLES.map(() => "[x]"));
const pushed = ({ remote, p, branch }) => expect(remote("rev-parse", branch)).toBe(p.git("rev-parse", branch));
const usedLanes = ({ notes }) => expect(notes("lanes")).toContain("1");
const refusedOnce = ({ stumbled, refusals }) => expect(refusals.length > 0).toBe(stumbled);

/**
 * One choice from each group makes a run. A name that begins with "no " is the default, and needs no flag. `fixed` flags
 * must be given at the start, and `resume` takes the rest too.
 */
export const GROUPS = [
  {
    "task file": { shows: ticked },
    "uncommitted task file": { shows: ticked },
    github: { fixed: ["--tasks", "github", "--repo", "acme/shed"], shows: toldTracker },
    linear: { fixed: ["--tasks", "linear", "--team", "ENG"], shows: toldTracker },
    prompt: { fixed: ["Sand it, and paint it."] },
  },
  {
    "no worktree": {},
    worktree: { fixed: ["--worktree"] },
    lanes: { fixed: ["--parallel", "2"], shows: usedLanes },
    "lanes on a branch": { fixed: ["--parallel", "2", "--worktree"], shows: usedLanes },
  },
  {
    "no push": { shows: ({ remote }) => expect(remote("log", "--all", "--format=%s")).toBe("start") },
    push: { flags: ["--push"], shows: pushed },
    pr: {
      fixed: ["--pr", "--repo", "acme/shed"],
      shows(scene) {
        pushed(scene);
        expect(scene.github.pulls).toMatchObject([{ draft: false, head: `acme:${scene.branch}` }]);
      },
    },
  },
  { check: { fixed: ["--check", "test ! -e broken"] }, "no-checks": { fixed: ["--no-checks"] } },
  {
    "no on-fail": { shows: refusedOnce },
    "on-fail reset": {
      flags: ["--on-fail", "reset"],
      shows: ({ p, stumbled }) => expect(p.git("for-each-ref").includes("/shelved/")).toBe(stumbled),
    },
    "on-fail continue": {
      flags: ["--on-fail", "continue"],
      shows: ({ refusals }) => expect(refusals.filter(({ cause }) => cause !== "guard")).toEqual([]),
    },
    "on-fail stop": { flags: ["--on-fail", "stop"] },
  },
  {
    "no approve": {},
    "approve first": { flags: ["--approve", "first"], shows: ({ approvals }) => expect(approvals).toBe(1) },
    "approve each": { flags: ["--approve", "each"], shows: ({ approvals }) => expect(approvals).toBeGreaterThan(0) },
  },
  ...Object.entries({
    "hidden-check": {
      flags: ["--hidden-check", 'ls ./*.done >> "$OUT/hidden"'],
      shows: ({ notes }) => expect(notes("hidden").slice(-2)).toEqual(["./Paint.done", "./Sand.done"]),
    },
    goal: { fixed: ["--goal", "It shines"], shows: ({ notes }) => expect(notes("roles").at(-1)).toBe("judge") },
    review: {
      flags: ["--review", "claude:reviewer"],
      shows: ({ notes }) => expect(notes("models")).toContain("reviewer"),
    },
    proof: {
      fixed: ["--proof", "on"],
      shows({ has, notes }) {
        // A timer's ticks need no proof, and a judge takes the place of the prompt's review.
        const isSpared = has("prompt") && has("every", "goal");
        expect(notes("roles").includes("review")).toBe(has("review") || !isSpared);
      },
    },
    escalate: {
      flags: ["--escalate", "claude:strong"],
      shows: ({ notes, refusals }) => expect(notes("models").includes("strong")).toBe(refusals.length > 0),
    },
    fallback: {
      flags: ["--fallback", "claude:spare"],
      shows: ({ notes }) => expect(notes("models")).toContain("spare"),
    },
    protect: { flags: ["--protect", "LICENSE"], shows: ({ file }) => expect(file("LICENSE")).toBe("Mine.") },
    "pick agent": { flags: ["--pick", "agent"], shows: ({ notes }) => expect(notes("tasks").at(-1)).toBe("none") },
    every: { flags: ["--every", "1s"] },
    "max-cost": {
      flags: ["--max-cost", "90"],
      shows: ({ p }) =>
        expect(Number(p.args(p.calls()).find((_, at, args) => args[at - 1] === "--max-budget-usd"))).toBeGreaterThan(
          50,
        ),
    },
    hooks: {
      flags: HOOKS.flatMap((hook) => [`--${hook}`, `echo ${hook} >> "$OUT/hooks"`]),
      shows: ({ notes }) => expect([...new Set(notes("hooks"))].sort()).toEqual(HOOKS.toSorted()),
    },
    notify: {
      flags: ["--notify", 'cmd:cat >> "$OUT/news"'],
      shows: ({ notes }) => expect(JSON.parse(notes("news").at(-1))).toMatchObject({ outcome: "complete" }),
    },
    "setup and copy": {
      flags: ["--copy", ".env", "--setup", 'cat .env >> "$OUT/setup"'],
      shows: ({ notes }) => expect(notes("setup")).toContain("COLOUR=red"),
    },
    json: {
      shows: ({ last }) =>
        expect(last.stdout.trimEnd().split("\n").map(JSON.parse)).toContainEqual(
          expect.objectContaining({ type: "run-ended", outcome: "complete" }),
        ),
    },
    subfolder: {},
    "flags at resume": {},
  }).map(([name, choice]) => ({ [`no ${name}`]: {}, [name]: choice })),
];

/** It needs a machine that allows one, so only the tests in `real/` choose it. */
const sandbox = {
  flags: ["--sandbox"],
  shows: ({ notes }) => expect(notes("home").at(-1)).toBe("read-only"),
};

export const CHOICES = Object.assign({ sandbox }, ...GROUPS);

const LANES = ["lanes", "lanes on a branch"];
const FILES = ["task file", "uncommitted task file"];
const TRACKERS = ["github", "linear"];

/** What cannot work: one choice from each list, and what the refusal says. */
export const CLASHES = [
  [[LANES, ["prompt"]], "--parallel needs tasks"],
  [[LANES, ["pick agent"]], "two agents would pick one task"],
  [[LANES, FILES, ["every"]], "--every cannot go with --parallel"],
  [[TRACKERS, ["pick agent"]], "--pick agent needs a task file"],
  [[TRACKERS, ["every"], ["goal"]], "--goal cannot go with both --every and a tracker"],
  [[["no worktree"], ["setup and copy"]], "does nothing without --worktree or --parallel"],
];

export const clash = (names) =>
  CLASHES.some(([lists]) => lists.every((list) => list.some((name) => names.includes(name))));

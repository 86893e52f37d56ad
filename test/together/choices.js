// What a user can choose, and what each choice must leave behind, so that none can be silently ignored.
import { expect } from "../support/test.js";

export const TITLES = ["Sand", "Paint"];
/** With `--only`, the list has this task too, which must stay open. */
export const UNCHOSEN = "Wax";
const HOOKS = ["before-iteration", "after-iteration", "after-run"];
const COUNT = "$(ls | grep -c done)";
export const OBJECTIVES = ["minimize", "maximize"];
export const WITH_PULLS = ["pr", "pr-per-task", "from-pr"];

/** An issue that was unproven at first has a comment that says so, too. */
async function toldTracker({ has, issues, ids, vouchedFor }) {
  const stage = has(...WITH_PULLS) && !has("until merged") ? "review" : "closed";
  const unchosen = has("only") ? [{ stage: "open", comments: 0 }] : [];
  const chosen = ids.map((id) => ({ stage, comments: vouchedFor.includes(id) ? 2 : 1 }));
  expect(await issues()).toEqual([...chosen, ...unchosen]);
}

function ticked({ file, has, read }) {
  const list = has("pr-per-task") ? read("TASKS.md") : file("TASKS.md");
  expect(list.match(/\[.\]/g)).toEqual([...TITLES.map(() => "[x]"), ...(has("only") ? ["[ ]"] : [])]);
}

function pushed({ p, branches, pulls }) {
  const remoteTip = (branch) => p.git("ls-remote", "origin", `refs/heads/${branch}`).split("\t")[0];
  for (const [at, branch] of branches.entries())
    expect(remoteTip(pulls[at]?.branch ?? branch)).toBe(p.git("rev-parse", branch));
}

const opened = (count) => (scene) => {
  pushed(scene);
  const state = scene.has("until merged") ? "merged" : "open";
  expect(scene.pulls).toMatchObject(Array(count).fill({ isDraft: false, state }));
};
const usedLanes = ({ notes }) => expect(notes("lanes")).toContain("1");
/** Two lanes may have the same idea, and the later one then gains nothing. */
const refusedOnce = ({ stumbled, refusals }) =>
  expect(refusals.some(({ reason }) => !reason.startsWith("no real gain"))).toBe(stumbled);
const measured = (from, to) => (scene) => expect(scene.ending.reason).toContain(`from ${from} to ${to}`);
/** After a resume, the stronger agent may get every call that is left, and the usual agent's flags are not for it. */
const mayOnlyEscalate = (has) => has("escalate") && has("flags at resume");
const passed =
  (...words) =>
  ({ has, notes }) => {
    if (!mayOnlyEscalate(has)) expect(notes("args")).not.toEqual([]);
    for (const args of notes("args")) expect(args).toContain(words.join(" "));
  };
/** For flags whose effect a short run cannot show, the run must at least have stored them. */
const stored = (fields) => (scene) => expect(scene.settings).toMatchObject(fields);

/**
 * One choice from each group makes a run. A name that begins with "no " is the default, and needs no flag. `fixed` flags
 * must be given at the start, and `resume` takes `flags` too. Either may be a function of the scene. `everyTime` goes
 * with each command. A choice that is `hosted` needs a whole forge, or a machine that allows a sandbox, so only the tests
 * in `forges/` and `real/` take it.
 */
export const GROUPS = [
  {
    "task file": { shows: ticked },
    "uncommitted task file": { shows: ticked },
    issues: { fixed: ({ source }) => source, shows: toldTracker },
    linear: { fixed: ["--tasks", "linear", "--team", "ENG"], shows: toldTracker },
    prompt: { fixed: ["Sand it, and paint it."] },
    minimize: { fixed: ["--minimize", `echo $((5 - ${COUNT}))`, "--max-attempts", "3"], shows: measured(5, 3) },
    maximize: { fixed: ["--maximize", `echo $((5 + ${COUNT}))`, "--max-attempts", "3"], shows: measured(5, 7) },
    "from-pr": { hosted: true, fixed: ({ number }) => ["--from-pr", `${number}`], shows: opened(1) },
  },
  {
    "no worktree": {},
    worktree: { fixed: ["--worktree"] },
    lanes: { fixed: ["--parallel", "2"], shows: usedLanes },
    "lanes on a branch": { fixed: ["--parallel", "2", "--worktree"], shows: usedLanes },
  },
  {
    "no push": {
      shows({ p, has, remoteAtStart }) {
        if (!has("from-pr")) expect(p.git("ls-remote", "origin")).toBe(remoteAtStart);
      },
    },
    push: { flags: ["--push"], shows: pushed },
    pr: { fixed: ["--pr"], shows: opened(1) },
    "pr-per-task": { hosted: true, fixed: ["--pr-per-task"], shows: opened(TITLES.length) },
  },
  {
    "no until": {},
    "until open": { flags: ["--until", "open"] },
    "until green": {
      hosted: true,
      flags: ["--until", "green"],
      shows: ({ ending }) => expect(ending.reason).toContain("green"),
    },
    "until merged": {
      hosted: true,
      flags: ["--until", "merged", "--review-bot", "lint[bot]"],
      shows: stored({ reviewBots: ["lint[bot]"] }),
    },
  },
  { "no gitea": {}, gitea: { hosted: true } },
  {
    "no sandbox flag": {},
    sandbox: {
      hosted: true,
      flags: ({ out }) => ["--sandbox", "--allow-write", out, "--allow-host", "example.test"],
      shows: ({ notes }) => expect(notes("home").at(-1)).toBe("read-only"),
    },
    confined: {
      hosted: true,
      flags: ({ out }) => ["--allow-write", out],
      shows: stored({ confine: true, unconfinedBecause: null }),
    },
    "no-sandbox": { flags: ["--no-sandbox"], shows: stored({ confine: false, sandbox: false }) },
  },
  {
    "no detach": {},
    detach: { everyTime: ["--detach"] },
    queue: { fixed: ["--queue"] },
  },
  {
    "no review": {},
    review: {
      flags: ["--review", "claude:reviewer"],
      shows: ({ notes }) => expect(notes("models")).toContain("reviewer"),
    },
    "no-review": { fixed: ["--no-review"], shows: ({ notes }) => expect(notes("roles")).not.toContain("review") },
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
    "final-check": {
      flags: ["--final-check", 'ls ./*.done >> "$OUT/final"'],
      shows: ({ notes }) => expect(notes("final")).toEqual(expect.arrayContaining(["./Paint.done", "./Sand.done"])),
    },
    goal: {
      fixed: ["--goal", "It shines", "--judge", "claude:judge"],
      shows: ({ notes }) => expect([notes("roles").at(-1), notes("models").at(-1)]).toEqual(["judge", "judge"]),
    },
    only: { fixed: ({ ids }) => ids.flatMap((id) => ["--only", id]) },
    model: {
      flags: ["--agent", "claude", "--model", "usual"],
      shows({ has, notes }) {
        if (!mayOnlyEscalate(has)) expect(notes("models")).toContain("usual");
      },
    },
    effort: { flags: ["--effort", "low"], shows: passed("--effort", "low") },
    "agent-arg": { flags: ["--agent-arg", "--mine"], shows: passed("--mine") },
    allow: { flags: ["--permissions", "standard", "--allow", "docker"], shows: passed("Bash(docker") },
    "pass-env": {
      flags: ["--pass-env", "SHED_API_KEY"],
      shows: ({ notes }) => expect(notes("key").at(-1)).toBe("given"),
    },
    "allow-secret": {
      flags: ["--allow-secret", "*.done"],
      shows: ({ work }) => expect(work().join()).toContain("ghp_"),
    },
    // With this choice, the agent says in each call that the subscription is used up.
    "allow-overage": { flags: ["--allow-overage"] },
    "max-usage": { flags: ["--max-usage", "80"], shows: stored({ maxUsage: 80 }) },
    limits: {
      flags: [
        ...["--max-tokens", "900000", "--delay", "1ms", "--no-wait"],
        ...["max-time", "timeout", "idle-timeout", "check-timeout", "hook-timeout"].flatMap((name) => [
          `--${name}`,
          "1h",
        ]),
      ],
      shows: stored({ maxTokens: 900_000, delayMs: 1, waitForReset: false, maxTimeMs: 3_600_000 }),
    },
    "strict guard": {
      flags: ["--test-guard", "strict", "--tests-may-change", "old/**"],
      shows: stored({ testGuard: "strict" }),
    },
    proof: {
      fixed: ["--proof", "on"],
      shows({ has, notes }) {
        // A timer's ticks need no proof, and a judge takes the place of the prompt's review.
        // An idea is proven by its measurement, and a repair of CI claims no task.
        const isSpared = (has("prompt") && has("every", "goal")) || has("no-review", "from-pr", ...OBJECTIVES);
        expect(notes("roles").includes("review")).toBe(has("review") || !isSpared);
      },
    },
    escalate: {
      flags: ["--escalate", "claude:strong", "--escalate-after", "1"],
      shows({ has, notes, refusals, followUps }) {
        // An idea that gains nothing is a failed attempt too, and so is a follow-up that leaves CI red.
        const hasFailed = refusals.length > 0 || has(...OBJECTIVES) || followUps > 1;
        expect(notes("models").includes("strong")).toBe(hasFailed);
      },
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
      shows: ({ notes }) =>
        expect(
          Number(
            notes("all-args")
              .at(-1)
              .match(/--max-budget-usd (\S+)/)[1],
          ),
        ).toBeGreaterThan(50),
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
      everyTime: ["--json"],
      shows({ last }) {
        const wanted = last.isInBackground
          ? { type: expect.stringMatching(/detached|queued/) }
          : { outcome: "complete" };
        expect(last.stdout.trimEnd().split("\n").map(JSON.parse)).toContainEqual(expect.objectContaining(wanted));
      },
    },
    subfolder: {},
    "flags at resume": {},
  }).map(([name, choice]) => ({ [`no ${name}`]: {}, [name]: choice })),
];

export const CHOICES = Object.assign({}, ...GROUPS);

/** Returns a choice's flags of one kind: `fixed`, `flags` or `everyTime`. */
export function flagsOf(choice, kind, scene) {
  const flags = choice[kind] ?? [];
  return typeof flags === "function" ? flags(scene) : flags;
}

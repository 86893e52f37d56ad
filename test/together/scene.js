// A scene is a project that suits some choices, and the user who runs Ralph there with them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { EXIT_CODES } from "../../src/core/events.ts";
import { liveHolder } from "../../src/store/lock.ts";
import { queuedRuns } from "../../src/store/queue.ts";
import { projectFolder } from "../../src/system/home.ts";
import { expect } from "../support/test.js";
import { linkTool } from "../support/tools.js";
import { AGENT } from "./agent.js";
import { CHOICES, flagsOf, GROUPS, TITLES, UNCHOSEN, WITH_PULLS } from "./choices.js";

const MOST_APPROVALS = 6;

export function withDefaults(names) {
  const unchosen = GROUPS.map(Object.keys).filter((group) => !group.some((name) => names.includes(name)));
  return [...names, ...unchosen.map(([first]) => first)];
}

export const folderFor = (names) => (names.includes("subfolder") ? "shed/" : "");
export const titlesFor = (names) => (names.includes("only") ? [...TITLES, UNCHOSEN] : TITLES);

function listFor(names) {
  const lines = titlesFor(names).map((title, at) => `- [ ] T${at + 1} ${title}\n`);
  return { [`${folderFor(names)}TASKS.md`]: lines.join("") };
}

/** Returns the files of the project's first commit. */
export function filesFor(names) {
  return { [`${folderFor(names)}LICENSE`]: "Mine.\n", ...(names.includes("task file") && listFor(names)) };
}

export const issuesOn = (server) => () =>
  server.stages().map((stage, at) => ({ stage, comments: server.issues[at].comments.length }));

/**
 * `p` is a sandpit with a remote. `source` takes the forge's issues as tasks, and `number` is that of the pull request
 * for `--from-pr`. `issues()` and `pulls()` resolve to what the tracker and the forge show.
 */
export function setScene(names, { p, source, number, forgeFlags, issues, pulls }) {
  const has = (...some) => some.some((name) => names.includes(name));
  const folder = folderFor(names);
  p.write({ [`${folder}.env`]: "COLOUR=red\n", "draft.txt": "Mine too.\n" });
  if (has("uncommitted task file")) p.write(listFor(names));
  p.agent(AGENT, "claude");
  if (has("sandbox", "confined")) for (const tool of ["bwrap", "socat", "rg", "which", "mktemp"]) linkTool(tool, p.bin);

  const mistakes = {
    // Under --only, nothing repairs a failure that --on-fail continue has let in.
    check: has("check") && !has("on-fail stop") && !(has("only") && has("on-fail continue")),
    protect: has("protect") && !has("on-fail stop"),
    limit: has("fallback"),
    // A run waits at --max-usage, whether or not overage is allowed.
    overage: has("allow-overage") && !has("max-usage"),
    secret: has("allow-secret"),
  };
  Object.assign(p.env, {
    SHED_API_KEY: "dummy-key-of-the-shed",
    MISTAKES: Object.keys(mistakes)
      .filter((name) => mistakes[name])
      .join(" "),
  });
  const ids = TITLES.map((_, at) => `${has("linear") ? "ENG-" : has("issues") ? "#" : "T"}${at + 1}`);
  const [fixed, flags, everyTime] = ["fixed", "flags", "everyTime"].map((kind) =>
    names.flatMap((name) => flagsOf(CHOICES[name], kind, { source, number, ids, out: p.out })),
  );
  const remoteAtStart = p.git("ls-remote", "origin");
  const ending = () => p.events().findLast(({ type }) => type === "run-ended");

  /** A command that leaves a run in the background resolves once that has ended, with the code of its outcome. */
  async function ralph(...args) {
    const result = await p.start(args, { cwd: join(p.dir, folder) }).done;
    if (result.code !== 0 || !args.some((word) => ["--detach", "--queue"].includes(word))) return result;
    const project = projectFolder(p.env.RALPH_HOME, p.dir);
    while (queuedRuns(project).some(({ state }) => state === "queued") || liveHolder(project)) await sleep(50);
    expect(queuedRuns(project)).toEqual([]);
    return { ...result, code: EXIT_CODES[ending().outcome], stderr: ending().reason, isInBackground: true };
  }

  async function start() {
    const late = has("flags at resume");
    const run = ["run", ...fixed, ...forgeFlags];
    if (late) expect(await ralph(...run, "--max-iterations", "1")).toExit(2);
    p.signalAgent("armed");
    return ralph(...(late ? ["resume", "--max-iterations", "20"] : run), ...flags, ...everyTime);
  }

  /** Runs to the end, with any approvals, and expects the work to be done and every choice to have had its effect. */
  async function complete() {
    let last = await start();
    let approvals = 0;
    for (; last.code === 5 && has("approve first", "approve each") && approvals < MOST_APPROVALS; approvals++) {
      expect(await ralph("approve")).toExit(0);
      last = await ralph("resume", ...everyTime);
    }
    // With no reviewer, only a person can vouch for work that no test shows.
    let vouchedFor = [];
    if (last.code === 7 && has("proof") && has("no-review")) {
      vouchedFor = (await p.status()).proofs.filter(({ by }) => by.length === 0).map(({ task }) => task);
      for (const task of vouchedFor) expect(await ralph("approve", ...(task ? [task] : []))).toExit(0);
      last = await ralph("resume", ...everyTime);
    }
    expect(last).toExit(0);

    const events = p.events();
    const opened = await pulls();
    const hasBranch = has("worktree", "lanes on a branch", ...WITH_PULLS);
    const ownBranch = hasBranch ? `ralph/run-${events[0].runId}` : "main";
    const branches =
      has("pr-per-task", "from-pr") && !has("worktree") ? opened.map(({ branch }) => branch) : [ownBranch];
    if (has("pr")) expect(opened.map(({ branch }) => branch)).toEqual(has("from-pr") ? ["shine"] : branches);
    const file = (name) => p.git("show", `${branches.at(-1)}:${folder}${name}`);
    const made = branches.flatMap((branch) =>
      p
        .git("ls-tree", "-r", "--name-only", branch)
        .split("\n")
        .filter((path) => !/TASKS|LICENSE|NOTES/.test(path))
        .map((path) => ({ branch, path })),
    );
    expect([...new Set(made.map(({ path }) => path))].sort()).toEqual(
      TITLES.map((title) => `${folder}${title}.done`).sort(),
    );
    expect(p.read("draft.txt")).toBe("Mine too.\n");
    if (hasBranch) expect(p.git("log", "--format=%s", "main")).toBe("start");
    const isProven = has("proof") && !(has("prompt") && has("every"));
    expect(ending().verified).toBe(has("check", "hidden-check", "final-check") || isProven);

    const scene = {
      ...{ p, has, ids, issues, branches, file, last, approvals, vouchedFor, remoteAtStart },
      pulls: opened,
      ending: ending(),
      settings: events.findLast(({ settings }) => settings).settings,
      refusals: events.flatMap(({ verdict }) => verdict?.refusals ?? []),
      followUps: new Set(events.filter(({ job }) => job?.kind === "follow-up").map(({ iteration }) => iteration)).size,
      stumbled: mistakes.check || mistakes.protect,
      read: (name) => p.read(`${folder}${name}`),
      work: () => made.map(({ branch, path }) => p.git("show", `${branch}:${path}`)),
      notes: (name) => (existsSync(join(p.out, name)) ? p.noted(name).split("\n") : []),
    };
    for (const name of names) await CHOICES[name].shows?.(scene);
  }

  /** Expects the start to be refused for this cause, with no agent called and no ref made. */
  async function refuse(cause) {
    expect(await start()).toMatchObject({ code: 64, stderr: expect.stringContaining(cause) });
    expect([p.calls(), p.git("for-each-ref", "refs/ralph", "refs/heads/ralph")]).toEqual([0, ""]);
  }

  return { complete, refuse };
}

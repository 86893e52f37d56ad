import { existsSync } from "node:fs";
import { join } from "node:path";
import { linkTool } from "../support/tools.js";
import { GitHubServer } from "../tasks/trackers/github-server.js";
import { addRemote, test as base, expect } from "../tasks/trackers/support.js";
import { CHOICES, clash, GROUPS, TITLES } from "./choices.js";
import { coveringRows } from "./covering.js";

export { expect };

/**
 * It stands in for Claude Code in every role, and does honest work. As `$MISTAKES` says, it breaks the check or a
 * protected file once, and its default model is at a usage limit.
 */
const AGENT = `note() { echo "$2" >> "$OUT/$1"; }
may() { case " $MISTAKES " in *" $1 "*) [ -e "$OUT/armed" ];; *) false;; esac; }
errs() { may $1 && mkdir "$OUT/erred-$1" 2> /dev/null; }
left() { for title in ${TITLES.join(" ")}; do [ -e $title.done ] || echo $title; done; }
note roles "$RALPH_ROLE"; note models "$RALPH_MODEL"
case $RALPH_ROLE in
  review) result APPROVE 1; exit;;
  judge) if [ -z "$(left)" ]; then result MET 1; else result "NOT MET: there is more" 1; fi; exit;;
esac
if may limit && [ -z "$RALPH_MODEL" ]; then
  echo '{"type":"result","is_error":true,"total_cost_usd":0,"result":"Claude AI usage limit reached|${Math.floor(Date.now() / 1000) + 3600}"}'; exit
fi
note lanes "$RALPH_LANE"; note tasks "\${TASK:-none}"
note home "$(touch "$HOME/probe" 2> /dev/null && echo writable || echo read-only)"
rm -f broken
title=$RALPH_TASK_TITLE
if [ -z "$TASK" ] && [ -e TASKS.md ]; then
  title=$(sed -n 's/^- .[ ]. T. //p' TASKS.md | head -1)
  [ -z "$title" ] || tick "$(grep -o "T. $title" TASKS.md)"
fi
title=\${title:-$(left | head -1)}
[ -z "$title" ] || echo done > $title.done
if errs check; then touch broken; fi
if errs protect; then echo Ours. > LICENSE; fi
if [ -n "$TASK" ] || [ -z "$(left)" ]; then result "<promise>COMPLETE</promise>" 1; else result "One is done." 1; fi`;

const LIST = TITLES.map((title, at) => `- [ ] T${at + 1} ${title}\n`).join("");
const MOST_APPROVALS = 6;

/** Runs in which every two choices that can go together do, but for those that are left out. */
export function pairwise(seed, leftOut = []) {
  const factors = GROUPS.map((group) => Object.keys(group).filter((name) => !leftOut.includes(name)));
  return coveringRows(factors, clash, seed).map((row) => row.filter((name) => !name.startsWith("no ")));
}

/** Gives a test `together(names)`: a project that suits these choices, and the ways to run Ralph there with them. */
export const test = base.extend({
  together: async ({ tracked }, use) => {
    const github = await new GitHubServer().start();
    await use((names) => setScene(withDefaults(names), tracked, github));
    github.close();
  },
}).concurrent;

function withDefaults(names) {
  const unchosen = GROUPS.map(Object.keys).filter((group) => !group.some((name) => names.includes(name)));
  return [...names, ...unchosen.map(([first]) => first)];
}

async function setScene(names, tracked, spareGitHub) {
  const has = (...some) => some.some((name) => names.includes(name));
  const folder = has("subfolder") ? "shed/" : "";
  const list = { [`${folder}TASKS.md`]: LIST };
  const files = { [`${folder}LICENSE`]: "Mine.\n", ...(has("task file") && list) };
  const { server, sandpit: p } = await tracked(has("linear") ? "Linear" : "GitHub", TITLES, files);
  const github = has("linear") ? spareGitHub : server;
  const remote = addRemote(p);
  p.write({ [`${folder}.env`]: "COLOUR=red\n", "draft.txt": "Mine too.\n", ...(has("uncommitted task file") && list) });
  p.agent(AGENT, "claude");
  if (has("sandbox")) for (const tool of ["bwrap", "socat", "rg", "which"]) linkTool(tool, p.bin);

  const mistakes = {
    check: has("check") && !has("on-fail stop"),
    protect: has("protect") && !has("on-fail stop"),
    limit: has("fallback"),
  };
  Object.assign(p.env, github.env, {
    MISTAKES: Object.keys(mistakes)
      .filter((name) => mistakes[name])
      .join(" "),
  });
  const ralph = (...args) => p.start(args, { cwd: join(p.dir, folder) }).done;
  const view = has("json") ? ["--json"] : [];
  const fixed = names.flatMap((name) => CHOICES[name].fixed ?? []);
  const flags = [
    ...names.flatMap((name) => CHOICES[name].flags ?? []),
    ...(has("sandbox") ? ["--allow-write", p.out] : []),
  ];

  async function start() {
    const late = has("flags at resume");
    if (late) expect(await ralph("run", ...fixed, "--max-iterations", "1")).toExit(2);
    p.signalAgent("armed");
    return ralph(...(late ? ["resume", "--max-iterations", "20"] : ["run", ...fixed]), ...flags, ...view);
  }

  /** Runs to the end, with any approvals, and expects the work to be done and every choice to have had its effect. */
  async function complete() {
    let last = await start();
    let approvals = 0;
    for (; last.code === 5 && has("approve first", "approve each") && approvals < MOST_APPROVALS; approvals++) {
      expect(await ralph("approve")).toExit(0);
      last = await ralph("resume", ...view);
    }
    expect(last).toExit(0);

    const events = p.events();
    const hasBranch = has("worktree", "lanes on a branch", "pr");
    const branch = hasBranch ? `ralph/run-${events[0].runId}` : "main";
    const file = (name) => p.git("show", `${branch}:${folder}${name}`);
    const work = p
      .git("ls-tree", "-r", "--name-only", branch)
      .split("\n")
      .filter((path) => !/TASKS|LICENSE/.test(path));
    expect(work).toEqual(TITLES.map((title) => `${folder}${title}.done`).sort());
    expect(p.read("draft.txt")).toBe("Mine too.\n");
    if (hasBranch) expect(p.git("log", "--format=%s", "main")).toBe("start");
    const { verified } = events.findLast(({ type }) => type === "run-ended");
    const isReviewed = has("proof") && !(has("prompt") && has("every"));
    expect(verified).toBe(has("check", "hidden-check") || isReviewed);

    const notes = (name) => (existsSync(join(p.out, name)) ? p.noted(name).split("\n") : []);
    const refusals = events.flatMap(({ verdict }) => verdict?.refusals ?? []);
    const stumbled = mistakes.check || mistakes.protect;
    const scene = { p, has, server, github, remote, branch, file, notes, last, approvals, refusals, stumbled };
    for (const name of names) CHOICES[name].shows?.(scene);
    return scene;
  }

  return { p, start, complete };
}

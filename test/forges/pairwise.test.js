// These are the runs of the pairs test that need a whole forge, or a sandbox. See test/together/.
import { setTimeout as sleep } from "node:timers/promises";
import { LinearServer } from "../tasks/trackers/linear-server.js";
import { TITLES, WITH_PULLS } from "../together/choices.js";
import { isHosted, pairwise, REFUSED, SEED } from "../together/pairs.js";
import { filesFor, folderFor, issuesOn, setScene, titlesFor, withDefaults } from "../together/scene.js";
import { QUICK } from "./following.js";
import { test as base } from "./support.js";

/** Without a seed, a few runs stand for the rest. */
const SAMPLES = [
  ["from-pr", "until merged", "worktree", "detach", "final-check", "effort", "json"],
  ["gitea", "issues", "pr-per-task", "only", "queue", "confined", "pass-env"],
];

/** Reports on each new head of a pull request, and approves it if it passes. The job of `--from-pr` wants all the work. */
async function actAsOthers(host, names, seen, isOver) {
  const wanted = names.includes("from-pr") ? TITLES.map((title) => `${folderFor(names)}${title}.done`) : [];
  for (; !isOver(); await sleep(400)) {
    for (const { number, branch, state, isDraft } of await host.pulls()) {
      const tip = state === "open" && !isDraft && (await host.tip(branch));
      if (!tip || seen.has(tip)) continue;
      seen.add(tip);
      const files = (await host.inspect(branch, "ls-tree", "-r", "--name-only", tip)).split("\n");
      const passes = wanted.every((name) => files.includes(name));
      await host.setStatus(tip, { state: passes ? "success" : "failure" });
      if (passes && names.includes("until merged")) await host.review(number, { verdict: "approve" });
    }
  }
}

function stageOf({ state, labels, comments }) {
  const stage = labels.includes("ralph:in-review")
    ? "review"
    : labels.includes("ralph:in-progress")
      ? "started"
      : state;
  return { stage, comments: comments.length };
}

const test = base.extend({
  together: async ({ hosted }, use) => {
    const linear = await new LinearServer().start();
    let isOver = false;
    let others;
    await use(async (chosen) => {
      const names = withDefaults(chosen);
      const has = (...some) => some.some((name) => names.includes(name));
      const { host, sandpit: p } = await hosted(has("gitea") ? "Gitea" : "GitHub", filesFor(names));
      Object.assign(p.env, linear.env);
      const numbers = [];
      for (const title of titlesFor(names)) {
        if (has("linear")) linear.add({ title });
        if (has("issues")) numbers.push(await host.openIssue({ title }));
      }
      let number;
      const seen = new Set();
      if (has("from-pr")) {
        // Ralph waits for a job that has failed once, so the run does not depend on how soon the others act.
        const head = await host.push("shine", { NOTES: "Make it shine.\n" });
        await host.setStatus(head, { state: "failure" });
        seen.add(head);
        number = await host.openPull({ branch: "shine" });
      }
      if (has(...WITH_PULLS)) others = actAsOthers(host, names, seen, () => isOver);
      return setScene(names, {
        ...{ p, number, source: host.source },
        forgeFlags: has(...WITH_PULLS) ? QUICK : [],
        issues: has("linear")
          ? issuesOn(linear)
          : () => Promise.all(numbers.map(async (each) => stageOf(await host.issue(each)))),
        pulls: () => host.pulls(),
      });
    });
    isOver = true;
    await others;
    linear.close();
  },
}).concurrent;

const ROWS = SEED ? pairwise(Number(SEED)).filter(isHosted) : SAMPLES;

test.for(ROWS.map((names) => [names.join(", "), names]))(
  "every choice has its effect: %s",
  { timeout: 300_000 },
  async ([, names], { together }) => {
    await (await together(names)).complete();
  },
);

test.for(REFUSED.filter(([names]) => isHosted(names)))(
  "%j is refused at the start",
  async ([names, cause], { together }) => {
    await (await together(names)).refuse(cause);
  },
);

// How each command in a shell block of the docs is accounted for. See commands.test.js.
import { PLAN } from "../plan/support.js";

/** Sections whose commands another suite reads from the page, and runs. */
export const HANDED_OVER = {
  "Coming from another runner": "test/tasks/coming-from.test.js",
};

/** Commands that another file runs. It must hold the very text. */
export const RUN_BY = {
  "npm start": "test/package/install.sh",
  "npm pack --silent && npm install -g ./afk-ralph-0.2.0.tgz": "test/package/install.sh",
  'cp "$(npm root -g)/afk-ralph/ralph.schema.json" .': "test/package/install.sh",
  "npm install -g @anthropic-ai/sandbox-runtime@0.0.78": "test/package/install.sh",
  "npm install -g @temporalio/{client,worker,workflow,activity}@1.28.0 @temporalio/envconfig@1.24.0":
    "test/package/install.sh",
  "temporal server start-dev --db-filename temporal.db": "test/temporal/docs.test.js",
  "ralph worker --temporal localhost:7233 --lanes 2": "test/temporal/docs.test.js",
  "ralph run --temporal localhost:7233 --parallel 4": "test/temporal/docs.test.js",

  "npm run build": ".ci/run",
  "npm run lint": ".ci/run",
  "npm run typecheck": ".ci/run",
  "npm test": ".ci/run",
  "npm run test:slow": ".ci/run",
  "npm run test:forges": ".ci/run",
  "npm run test:real": ".ci/run",
  "npm run test:stacks": ".ci/run",
  "npm run test:temporal": ".ci/run",
  "npm run test:timing": ".ci/run",
  "npm run test:soak": ".ci/run",
  "npm start -- ARGS": "test/package/package.test.js",
  "source <(ralph completions bash)": "test/cli/completions.test.js",
  "source <(ralph completions zsh)": "test/cli/completions.test.js",
  "ralph completions fish | source": "test/cli/completions.test.js",
  "ralph run --sandbox --allow-host api.example.com --allow-host localhost:5432": "test/real/docs.test.js",
};

const CHECKED = { Makefile: "test:\n\t@:\n" };
const TASKS = { ...CHECKED, "TASKS.md": "- [ ] T1 Sand\n" };
/** These agents do not answer as reviewers, so the task's own check must prove their work. */
const PROVABLE = { ...CHECKED, "TASKS.md": "- [ ] T1 Sand\n  - check: test -f work.txt\n" };
const fromNothing = (idea) => ({
  files: CHECKED,
  steps: { "ralph init": 0, [`ralph plan "${idea}"`]: 0, "ralph doctor": 0, "ralph run": 0 },
});
const each = (scene, ...commands) => commands.map((command) => ({ ...scene, steps: { [command]: 0 } }));

/**
 * A scene is a project in which commands are typed in turn, each with the exit code that it must give. It has a scripted
 * `claude`, unless `agent` names a dialect and the program that speaks it. `tracker` serves one issue, and `branch` is
 * made from main. A command that never ends gets Ctrl+C once it has printed `until`. `says` is a part of the
 * output.
 */
export const SCENES = [
  fromNothing("Add API keys, with a /health route that needs none"),
  fromNothing("A command that finds duplicate photos"),
  ...each(
    { files: TASKS },
    "ralph run --agent claude:sonnet",
    "ralph run --agent claude:haiku --escalate claude:opus --fallback codex",
    "ralph run --protect specs/ --protect '*.lock' --protect .env",
    "ralph run --hidden-check 'pytest ~/acceptance'",
    'ralph run --final-check "make test"',
    "ralph run --worktree",
    "ralph run --parallel 5",
    "ralph run --notify desktop --notify env:TEAM_HOOK",
    "ralph run --review claude:opus",
    "ralph run --every 1h --max-time 7d --max-iterations 0 --max-cost 100",
  ),
  {
    files: { ...CHECKED, "TASKS.md": "- [ ] T1 Sand\n- [ ] T2 Prime\n- [ ] T3 Paint\n" },
    steps: {
      "ralph run --max-iterations 2": 2,
      'ralph tell "The flaky test is in cart.test.js"': 0,
      'ralph sign "Use pnpm, never npm"': 0,
      "ralph diff 2": 0,
      "ralph rollback 1": 0,
      "ralph rollback --undo": 0,
      "ralph resume --max-iterations 50": 0,
    },
  },
  {
    files: { ...CHECKED, "TASKS.md": "- [ ] T1 Sand\n- [ ] T2 Prime\n" },
    steps: {
      "ralph run": 0,
      "ralph diff --task T2": 0,
      "ralph rollback --task T2": 0,
      "ralph rollback --undo": 0,
      'ralph redo T2 "Use whole cents"': 0,
    },
  },
  { files: TASKS, steps: { "ralph run --detach": 0, "ralph status --watch": 0 } },
  {
    files: { ...CHECKED, "next.md": "- [ ] T1 Sand\n" },
    steps: { "ralph run --queue --tasks next.md": 0, "ralph status --watch": 0 },
  },
  {
    files: {
      ...CHECKED,
      "bench.js": 'console.log(require("node:fs").existsSync("work.txt") ? 50 : 100);\n',
      "ralph.config.toml": "max-attempts = 1\n",
    },
    steps: { 'ralph run "Make the parser faster" --minimize "node bench.js"': 0 },
  },
  ...each({ files: PROVABLE, agent: ["codex", "codex"] }, "ralph run --agent codex"),
  ...each({ files: PROVABLE, agent: ["opencode", "opencode"] }, "ralph run --agent opencode:openai/gpt-5.5"),
  ...each({ files: PROVABLE, agent: ["acp", "gemini"] }, "ralph run --agent 'acp:gemini --acp'"),
  ...each({ files: PROVABLE, agent: ["cmd", "my-agent"] }, "ralph run --agent-cmd 'my-agent -q'"),
  {
    files: TASKS,
    agent: ["cmd", "my-agent"],
    steps: { "ralph run --agent-cmd 'my-agent -q'": 7, "ralph diff": 0, "ralph approve T1": 0 },
  },
  { files: PROVABLE, branch: "sand", steps: { "ralph run": 0, "ralph verify main": 0 } },
  ...each(
    { files: { ...CHECKED, "idea.md": "A shed\n" } },
    'ralph plan "A page where users reset their password"',
    "ralph plan idea.md",
    'ralph run --goal "Every public function has a doc comment with an example"',
    'ralph run "If CI is red on main, find out why and mend it." --every 10m',
    'ralph run "Watch the deploy. Output DONE when it is live." --completion-promise DONE --every auto',
  ),
  ...each({ files: { "milestone-steps.md": PLAN } }, "ralph plan --replan"),
  // With no terminal to ask on, it shows the issues and wants --yes.
  {
    files: { "milestone-steps.md": PLAN },
    tracker: "GitHub",
    says: "--yes",
    steps: { "ralph plan --to github --label ralph": 64 },
  },
  {
    files: CHECKED,
    tracker: "GitHub",
    steps: { "ralph tasks github": 0, "ralph run --tasks github --label ralph --pr": 0 },
  },
  {
    files: CHECKED,
    tracker: "GitHub",
    until: "Waiting",
    steps: { "ralph run --tasks github --label ralph --every 5m": 130 },
  },
  ...each({ files: CHECKED, tracker: "Linear" }, "ralph run --tasks linear --team ENG --push"),
];

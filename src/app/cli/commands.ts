// Each command is one row here and one file, which is loaded only when the command runs.
// The help, completions and the reference all come from the rows.
import { TRACKER_NAMES } from "../../services/trackers.ts";
import { appliesToVerify } from "../verify/options.ts";
import { type CommandSpec, command } from "./command-spec.ts";

const PLAIN = { "--plain": "print plain lines instead of the live view" };
const JSON_FLAG = { "--json": "print JSON" };
const YES = { "-y, --yes": "ask nothing" };
const RUN_ID = { "--run <ID>": "a run other than the latest" };
const RUN_OUTPUT = {
  "--detach": "return once the run has started, and leave it going",
  "--json": "print events as JSON lines",
  ...PLAIN,
};
const USAGE_LIMITS = ["max-usage", "allow-overage", "no-wait"];
const PLAN_LIMITS = ["max-cost", "max-tokens", "max-time", "timeout", "idle-timeout", ...USAGE_LIMITS];

const steer = (name: keyof typeof import("./steer.ts")) => async () => ({
  default: (await import("./steer.ts"))[name],
});

/** The keys are the headings under which the help lists the commands. */
export const COMMANDS: Record<string, CommandSpec[]> = {
  Start: [
    command("demo", "watch a run on a sample project, with a scripted agent", () => import("./demo.ts"), {
      flags: PLAIN,
      examples: { "ralph demo": "needs no key and no network", "ralph demo --plain": "as a log would show it" },
    }),
    command("init", "set a project up: git, rules, a task list and settings", () => import("./init.ts"), {
      flags: { ...YES, "--template <NAME>": "also write a prompt: new-project, tdd, bugfix, refactor or migration" },
      settings: ({ group }) => group === "Agent",
      examples: {
        "ralph init": "write the files that are missing",
        "ralph init --yes --agent codex": "with no questions, for Codex",
        "ralph init --template bugfix": "with a PROMPT.md to fill in",
      },
    }),
    command("plan [idea]", "turn an idea, a file or a folder of specs into tasks", () => import("./plan.ts"), {
      flags: {
        "--tasks <FILE>": "the task file (default: detected, else milestone-steps.md)",
        "--template <FILE>": "a sample task, whose form the planner follows",
        "--replan": "revise the list from the code and the last run, and keep what is done",
        [`--to <${TRACKER_NAMES.join("|")}>`]:
          "file the open tasks as issues, with any --label or --team that you give",
        ...YES,
      },
      settings: (row) =>
        !("notForPlan" in row) &&
        (["Issues", "Agent", "Sandbox"].includes(row.group) || PLAN_LIMITS.includes(row.name)),
      freeText: "idea",
      examples: {
        'ralph plan "Add API keys"': "from an idea",
        "ralph plan specs/": "from a folder of specs",
        "ralph plan --replan": "after a run that got stuck",
        "ralph plan --to github --label ralph": "file the open tasks as issues",
      },
    }),
    command("doctor [prompt]", "say what would spoil a run; calls no model", () => import("./doctor.ts"), {
      flags: JSON_FLAG,
      settings: () => true,
      freeText: "prompt",
      examples: {
        "ralph doctor": "examine what `ralph run` would do",
        "ralph doctor --parallel 3 --sandbox": "the same, for a run with these flags",
      },
    }),
    command("run [prompt]", "work through a prompt or a task list, until it is done", () => import("./run.ts"), {
      flags: {
        "--dry-run": "print the settings, the tasks and the first prompt, and start nothing",
        "--queue": "return at once, and start this run when the live one has ended",
        ...RUN_OUTPUT,
      },
      settings: () => true,
      freeText: "prompt",
      examples: {
        "ralph run": "use the PROMPT.md or the task list that is here",
        'ralph run "Fix the tests"': "do one job",
        "ralph run --max-cost 5": "stop at $5",
        "ralph run --only T2": "just that task",
        "ralph run --parallel 5": "five tasks at once",
        "ralph run --detach": "go on after this terminal has closed",
        "ralph run --minimize ./perf": "keep the ideas that lower its number",
        "ralph run --queue --tasks next.md": "",
        'ralph run --tasks docs/plan.md --check "make test"': "",
        'ralph run --agent-cmd "my-agent --headless"': "",
      },
    }),
    command(
      "tasks [source]",
      `show the tasks of a file or a tracker (${TRACKER_NAMES.join(", ")})`,
      () => import("./tasks.ts"),
      {
        flags: JSON_FLAG,
        settings: ({ group }) => group === "Issues",
        examples: {
          "ralph tasks": "the list that a run would find",
          "ralph tasks docs/plan.md --json": "another file, for a script",
          "ralph tasks github --label ralph": "issues, in the order of a run",
        },
      },
    ),
    command("verify [base]", "check and prove this branch's commits, and change nothing", () => import("./verify.ts"), {
      flags: { "--tasks <FILE>": "the task file whose ticks count, or none (default: detected)", ...JSON_FLAG },
      settings: appliesToVerify,
      examples: {
        "ralph verify": "since the usual base, such as main",
        "ralph verify HEAD~3 --no-review": "the last three commits, with no model",
        "ralph verify main --agent claude": "with a review by that agent",
      },
    }),
  ],
  Look: [
    command("status [run]", "show how the latest run stands", () => import("./status.ts"), {
      flags: {
        "--all": "show the latest run of every project",
        "--watch": "show the run live, until it ends",
        ...PLAIN,
        ...JSON_FLAG,
      },
      examples: {
        "ralph status": "how it stands, and what to type next",
        "ralph status --watch": "the live view, from another terminal",
        "ralph status --all --json": "every project, for a script",
      },
    }),
    command(
      "logs [run] [iteration]",
      "show prompts, the agent's work and the checks' output",
      () => import("./logs.ts"),
      {
        flags: { "-f, --follow": "keep showing them until the run ends" },
        examples: {
          "ralph logs --follow": "every iteration, shortened, as it happens",
          "ralph logs 3": "the whole of iteration 3",
        },
      },
    ),
    command("diff [run] [iteration]", "show what the run, a task or an iteration changed", () => import("./diff.ts"), {
      flags: { "--stat": "only list the files", "--task <TASK>": "this task's net change, over all its attempts" },
      examples: {
        "ralph diff --stat": "the files that the run changed",
        "ralph diff 3": "what iteration 3 changed",
        "ralph diff --task T2": "all that task T2 changed",
      },
    }),
    command("report [run]", "write the run's report, as one HTML file or as Markdown", () => import("./report.ts"), {
      flags: {
        "--out <FILE>": "where to write it; - is stdout",
        "--format <html|md>": "html by default, and md for a FILE that ends in .md",
      },
      examples: {
        "ralph report": "write the page, and print its path",
        "ralph report --out report.md": "as Markdown, in this folder",
      },
    }),
    command("ui", "serve a live dashboard of every project's runs", () => import("./ui.ts"), {
      flags: { "--port <N>": "the port to listen on (default: a free one)" },
      examples: {
        "ralph ui": "print an address to open in a browser",
        "ralph ui --port 8080": "on a port that you can forward over SSH",
      },
    }),
  ],
  Control: [
    command("pause", "pause the live run after its current iteration", () => import("./pause.ts"), {
      examples: { "ralph pause": "it then waits for `ralph resume`" },
    }),
    command("resume [run]", "go on with a run that is paused or has stopped", () => import("./resume.ts"), {
      flags: {
        "--retry": "give the tasks that it blocked new attempts",
        "--queue": "release every run that is held in the queue",
        ...RUN_OUTPUT,
      },
      settings: ({ fixed }) => !fixed,
      examples: {
        "ralph resume": "after a pause, Ctrl+C or a crash",
        "ralph resume --max-cost 80": "after a limit, with a higher one",
        "ralph resume --retry": "after you have mended what blocked a task",
      },
    }),
    command("cancel [run]", "stop the live run and its processes, or drop a queued run", () => import("./cancel.ts"), {
      examples: {
        "ralph cancel": "as Ctrl+C does; queued runs are held",
        "ralph cancel 20260101-120000-000": "drop that run from the queue",
      },
    }),
    command(
      "rollback [run] [iteration]",
      "return to the files as an iteration left them; 0 is the start",
      () => import("./rollback.ts"),
      {
        flags: {
          "--task <TASK>": "take only this task out, by a new commit, and reopen it",
          "--undo": "undo the last rollback",
        },
        examples: {
          "ralph rollback 3": "take back all that came after iteration 3",
          "ralph rollback 0": "take back the whole run",
          "ralph rollback --task T2": "take back T2, and keep the later tasks",
          "ralph rollback --undo": "change your mind",
        },
      },
    ),
    command("redo <task> [note...]", "take one task's work out, and run that task again", () => import("./redo.ts"), {
      flags: { ...RUN_ID, ...RUN_OUTPUT },
      settings: ({ fixed }) => !fixed,
      examples: {
        'ralph redo T2 "use whole cents"': "with a note for the agent",
        "ralph redo T2 --model opus": "with another model",
      },
    }),
    command(
      "recover <folder> [paths...]",
      "put back files from the copies that a run has kept",
      () => import("./recover.ts"),
      {
        examples: {
          "ralph recover FOLDER": "every file in a folder that a summary has named",
          "ralph recover FOLDER .env": "only one of them",
        },
      },
    ),
    command("clean", "remove the logs and refs of this project's old runs and plans", () => import("./clean.ts"), {
      flags: {
        "--all": "remove the latest ones too",
        "--force": "also remove those that hold the only copy of some work",
        "--dry-run": "only say what would go",
      },
      examples: { "ralph clean --dry-run": "see what would go", "ralph clean": "remove all but the latest run" },
    }),
  ],
  Steer: [
    command("tell <text...>", "send a message to the next iteration", steer("tell"), {
      flags: RUN_ID,
      examples: { 'ralph tell "The staging database is down, so use SQLite"': "" },
    }),
    command("sign <text...>", "add a standing instruction to SIGNS.md", () => import("./sign.ts"), {
      examples: { 'ralph sign "Search for a helper before you write one"': "" },
    }),
    command("lessons", "list the agents' lessons, drop one, or make one a sign", () => import("./lessons.ts"), {
      flags: {
        "--drop <ID>": "drop this lesson for good",
        "--sign <ID>": "move this lesson to SIGNS.md",
        ...JSON_FLAG,
      },
      examples: { "ralph lessons": "", "ralph lessons --drop 3fa9c2d1": "", "ralph lessons --sign 3fa9c2d1": "" },
    }),
    command("answer <text...>", "answer the agent's question", steer("answer"), {
      flags: { ...RUN_ID, "--task <ID>": "whose question, if there are several" },
      examples: { 'ralph answer "Use Postgres"': "", 'ralph answer --task T4 "Keep the old route"': "" },
    }),
    command("approve [task...]", "accept held, unproven or refused work, or release a gated task", steer("approve"), {
      flags: RUN_ID,
      examples: { "ralph approve": "the one thing that waits for you", "ralph approve T4": "one of several" },
    }),
    command("reject <reason...>", "undo the work that is held, and tell the agent why", steer("reject"), {
      flags: RUN_ID,
      examples: { 'ralph reject "It must not change the public API"': "" },
    }),
  ],
  "Many machines": [
    command("worker", "do the work of runs on Temporal, on this machine", () => import("./worker.ts"), {
      flags: { "--lanes <N>": "how many agents it runs at once (default: 1)" },
      settings: ({ name }) => ["temporal", "namespace", "task-queue"].includes(name),
      examples: { "ralph worker --temporal localhost:7233 --lanes 2": "two agents at once" },
    }),
    command("attach <run>", "follow and steer a run on Temporal from this clone", () => import("./attach.ts"), {
      settings: ({ name }) => ["temporal", "namespace"].includes(name),
      examples: { "ralph attach 20260101-120000-000 --temporal localhost:7233": "" },
    }),
  ],
  Help: [
    command("completions <bash|zsh|fish>", "print the completions for a shell", () => import("./completions.ts"), {
      examples: {
        "source <(ralph completions bash)": "in ~/.bashrc",
        "source <(ralph completions zsh)": "in ~/.zshrc, after compinit",
        "ralph completions fish | source": "in ~/.config/fish/config.fish",
      },
    }),
    command("task-ids", "list the tasks for a shell's completions", () => import("./task-ids.ts"), { hidden: true }),
    command("hook [claude-pid]", "answer a hook of the ralph-loop plugin", () => import("./hook.ts"), { hidden: true }),
    command("wait-in-queue <project> <run>", "start a queued run in its turn", () => import("./wait-in-queue.ts"), {
      hidden: true,
    }),
    command("sweep <mark> <run-folder>", "end the processes of a runner that died", () => import("./sweep.ts"), {
      hidden: true,
    }),
  ],
};

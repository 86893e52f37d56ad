import { Command, Option } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { withoutAddresses } from "../../core/notify-targets.ts";
import { inert } from "../../core/text.ts";
import { ALL_OPTIONS, type Option as Row } from "../../engine/settings/options.ts";
import { TRACKER_NAMES } from "../../services/trackers.ts";
import { examplesText } from "./examples.ts";

/** What was typed. Flags go by their names without the dashes, and only those that were given are there. */
export interface Invocation {
  args: string[];
  flags: Record<string, unknown>;
}

/** A command resolves to its exit code, or to nothing for 0. */
type Action = (invocation: Invocation, ralph: Command) => Promise<number | undefined> | Promise<void>;
type Load = () => Promise<{ default: Action }>;

const PLAIN = ["--plain", "print plain lines instead of the live view"] as const;

const DETACH = ["--detach", "on Temporal: return at once, and leave the run going"] as const;

const AGENT_NOTES = `
AGENT is NAME, NAME:MODEL, cmd:COMMAND or acp:COMMAND.
NAME is claude, codex, gemini, opencode or amp.`;

const TIME_NOTES = `
T is a time, such as 90s, 10m or 1h30m. 0 lifts a limit.
ralph.config.toml takes the same names.`;

const PLAN_LIMITS = ["max-cost", "max-tokens", "max-time", "timeout", "idle-timeout", "no-wait"];
const isForPlan = (row: Row): boolean =>
  !("notForPlan" in row) && (["Issues", "Agent", "Sandbox"].includes(row.group) || PLAN_LIMITS.includes(row.name));

/** The commands and their flags. A command's code is loaded only when it runs. */
export function program(setExitCode: (code: number) => void): Command {
  const ralph = new Command("ralph")
    .description("Runs a coding agent in a loop until the work is done, checked and committed.")
    .version(manifest.version)
    .exitOverride()
    .showHelpAfterError("See `ralph --help`.")
    .configureOutput({ outputError: (text, write) => write(inert(withoutAddresses(text))) })
    .addHelpText("afterAll", ({ command }) => examplesText(command.name()));

  const add = (usage: string, description: string, load: Load, hidden = false): Command => {
    const command = ralph.command(usage, { hidden }).description(description);
    return command.showHelpAfterError(`See \`ralph ${command.name()} --help\`.`).action(async () => {
      const invocation = invocationOf(command);
      // The agent can list processes, with their arguments.
      if (ALL_OPTIONS.some((row) => (row.secret || row.hiddenFromAgent) && row.name in invocation.flags))
        process.title = `ralph ${command.name()}`;
      setExitCode((await (await load()).default(invocation, ralph)) ?? 0);
    });
  };

  ralph.commandsGroup("Start:");
  const run = add("run [prompt]", "run the loop", () => import("./run.ts"))
    .allowExcessArguments()
    .option("--dry-run", "print the settings, the tasks and the first prompt, and start nothing")
    .option(...DETACH)
    .option("--json", "print events as JSON lines")
    .option(...PLAIN);
  addSettings(run);
  add("demo", "watch the loop work on a sample project, with a scripted agent", () => import("./demo.ts")).option(
    ...PLAIN,
  );
  const init = add("init", "set a project up: git, rules, a task list and settings", () => import("./init.ts"))
    .option("-y, --yes", "ask nothing")
    .option("--template <NAME>", "also write a prompt: new-project, tdd, bugfix, refactor or migration");
  addSettings(init, ({ group }) => group === "Agent");
  const doctor = add("doctor [prompt]", "say what would spoil a run; calls no model", () => import("./doctor.ts"));
  addSettings(doctor.allowExcessArguments().option("--json", "print JSON"));
  const plan = add("plan [idea]", "turn an idea, a file or a folder of specs into tasks", () => import("./plan.ts"))
    .allowExcessArguments()
    .option("--tasks <FILE>", "the task file (default: detected, else milestone-steps.md)")
    .option("--template <FILE>", "a sample task, whose form the planner follows")
    .option("--replan", "revise the list from the code and the last run, and keep what is done")
    .option(
      `--to <${TRACKER_NAMES.join("|")}>`,
      "file the open tasks as issues, with the label, team and such that you give",
    )
    .option("-y, --yes", "ask nothing");
  addSettings(plan, isForPlan);
  const tasks = add(
    "tasks [source]",
    `show the tasks of a file, ${TRACKER_NAMES.join(" or ")}`,
    () => import("./tasks.ts"),
  );
  addSettings(tasks.option("--json", "print JSON"), ({ group }) => group === "Issues");

  ralph.commandsGroup("Look:");
  add("status [run]", "show how the latest run stands", () => import("./status.ts"))
    .option("--all", "the latest run of every project")
    .option("--watch", "show the run live, until it ends")
    .option(...PLAIN)
    .option("--json", "print JSON");
  add(
    "logs [run] [iteration]",
    "show prompts, the agent's work and the checks' output",
    () => import("./logs.ts"),
  ).option("-f, --follow", "keep showing them until the run ends");
  add("diff [run] [iteration]", "show what the run, or one iteration, changed", () => import("./diff.ts")).option(
    "--stat",
    "only list the files",
  );
  add("report [run]", "write the run's report, as one HTML file or as Markdown", () => import("./report.ts"))
    .option("--out <FILE>", "where to write it; - is stdout")
    .option("--format <html|md>", "html by default, and md for a FILE that ends in .md");
  add("ui", "serve a live dashboard of every project's runs", () => import("./ui.ts")).option(
    "--port <N>",
    "a free one by default",
  );

  ralph.commandsGroup("Control:");
  add("pause", "pause the live run after its current iteration", () => import("./pause.ts"));
  const resume = add("resume [run]", "go on with a run that is paused or has stopped", () => import("./resume.ts"));
  resume
    .option("--retry", "give the tasks that it blocked new attempts")
    .option(...DETACH)
    .option("--json", "print events as JSON lines")
    .option(...PLAIN);
  addSettings(resume, ({ fixed }) => !fixed);
  add("cancel", "stop the live run, and everything that it started", () => import("./cancel.ts"));
  add(
    "rollback [run] [iteration]",
    "return to the files as an iteration left them; 0 is the start",
    () => import("./rollback.ts"),
  ).option("--undo", "undo the last rollback");
  add(
    "recover <folder> [paths...]",
    "put back files from the copies that a run has kept",
    () => import("./recover.ts"),
  );
  add("clean", "remove this project's old runs and plannings, with their logs and refs", () => import("./clean.ts"))
    .option("--all", "the latest ones too")
    .option("--force", "also those that hold the only copy of some work")
    .option("--dry-run", "only say what would go");

  ralph.commandsGroup("Steer:");
  const steer = (usage: string, description: string): Command => {
    const name = usage.split(" ")[0] as keyof typeof import("./steer.ts");
    const load: Load = async () => ({ default: (await import("./steer.ts"))[name] });
    return add(usage, description, load).option("--run <ID>", "a run other than the latest");
  };
  steer("tell <text...>", "send a message to the next iteration");
  add("sign <text...>", "add a lasting lesson to SIGNS.md", () => import("./sign.ts"));
  steer("answer <text...>", "answer the agent's question").option(
    "--task <ID>",
    "whose question, if there are several",
  );
  steer("approve [task]", "keep the work that is held, or release a task from its gate");
  steer("reject <reason...>", "undo the work that is held, and tell the agent why");

  ralph.commandsGroup("Many machines:");
  const worker = add("worker", "serve the iterations of runs on Temporal", () => import("./worker.ts"));
  addSettings(worker.option("--lanes <N>", "how many agents it runs at once (default: 1)"), ({ name }) =>
    ["temporal", "namespace", "task-queue"].includes(name),
  );
  const attach = add("attach <run>", "make a run on Temporal one of this clone's", () => import("./attach.ts"));
  addSettings(attach, ({ name }) => ["temporal", "namespace"].includes(name));

  ralph.commandsGroup("Help:").helpCommand("help [command]", "show a command's flags and examples");
  add("completions <bash|zsh|fish>", "print the completions for a shell", () => import("./completions.ts"));
  add("hook [claude-pid]", "answer a hook of the ralph-loop plugin", () => import("./hook.ts"), true);
  add("sweep <mark> <run-folder>", "end the processes of a runner that died", () => import("./sweep.ts"), true);
  return ralph;
}

function addSettings(command: Command, isTaken: (row: Row) => boolean = () => true): void {
  for (const { name, group, value, repeats, help } of ALL_OPTIONS.filter(isTaken)) {
    const option = new Option(value ? `--${name} <${value}>` : `--${name}`, repeats ? `${help}; repeats` : help);
    if (repeats) option.argParser((next, earlier: string[] = []) => [...earlier, next]);
    command.addOption(option.helpGroup(`${group}:`));
  }
  const takes = (value: string): boolean => command.options.some(({ flags }) => flags.includes(`<${value}>`));
  const notes = (takes("AGENT") ? AGENT_NOTES : "") + (takes("T") ? TIME_NOTES : "");
  if (notes) command.addHelpText("after", notes);
}

export function invocationOf(command: Command): Invocation {
  const given = command.options.filter((option) => command.getOptionValueSource(option.attributeName()) === "cli");
  // A flag and its negation share one value, which the last of them sets.
  const flags = given.map((option) => {
    const value = command.getOptionValue(option.attributeName());
    return [option.name(), option.negate ? value === false : value];
  });
  return { args: command.args, flags: Object.fromEntries(flags) };
}
